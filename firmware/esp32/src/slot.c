#include "board.h"
#include "esp_ota_ops.h"
#include "mbedtls/sha256.h"

enum { TRIAL_MS = 5 * 60 * 1000 };

static const esp_partition_t *spare;
static esp_ota_handle_t writing;
static mbedtls_sha256_context hash;
static bool on_trial;

static bool begin(uint32_t size) {
  if (writing) esp_ota_abort(writing);
  writing = 0;
  mbedtls_sha256_free(&hash);
  mbedtls_sha256_init(&hash);
  // Erasing it all now would stall the link for seconds.
  return mbedtls_sha256_starts(&hash, 0) == 0 && esp_ota_begin(spare, OTA_WITH_SEQUENTIAL_WRITES, &writing) == ESP_OK;
}

static bool append(const uint8_t *bytes, size_t size) {
  return mbedtls_sha256_update(&hash, bytes, size) == 0 && esp_ota_write(writing, bytes, size) == ESP_OK;
}

static void digest(uint8_t sha256[DECK_DIGEST_SIZE]) { mbedtls_sha256_finish(&hash, sha256); }

static bool activate(void) {
  bool valid = esp_ota_end(writing) == ESP_OK;
  writing = 0;
  return valid && esp_ota_set_boot_partition(spare) == ESP_OK;
}

const deck_slot *slot_find(void) {
  static deck_slot slot = {0, begin, append, digest, activate};
  spare = esp_ota_get_next_update_partition(NULL);
  slot.size = spare ? spare->size : 0;
  esp_ota_img_states_t state;
  on_trial = esp_ota_get_state_partition(esp_ota_get_running_partition(), &state) == ESP_OK && state == ESP_OTA_IMG_PENDING_VERIFY;
  return &slot;
}

void slot_keep(void) {
  if (on_trial) on_trial = esp_ota_mark_app_valid_cancel_rollback() != ESP_OK;
}

void slot_watch(uint32_t now) {
  if (on_trial && now >= TRIAL_MS) esp_ota_mark_app_invalid_rollback_and_reboot();
}
