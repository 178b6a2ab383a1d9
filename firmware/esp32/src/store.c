#include <string.h>

#include "board.h"
#include "nvs_flash.h"

static nvs_handle_t store;

void store_start(void) {
  ESP_ERROR_CHECK(nvs_flash_init());
  ESP_ERROR_CHECK(nvs_open("deck", NVS_READWRITE, &store));
}

void store_load(const char *name, void *value, size_t size) {
  size_t found = size;
  if (nvs_get_blob(store, name, value, &found) != ESP_OK || found != size) memset(value, 0, size);
}

bool store_save(const char *name, const void *value, size_t size) {
  return nvs_set_blob(store, name, value, size) == ESP_OK && nvs_commit(store) == ESP_OK;
}
