#include <stdatomic.h>
#include <string.h>

#include "board.h"
#include "esp_event.h"
#include "esp_netif.h"
#include "esp_wifi.h"

enum { REJOIN_MS = 10000, JOIN_PATIENCE_MS = 25000 };

static _Atomic deck_wifi_state state = DECK_WIFI_NOT_SET; // The event task writes it too.
static esp_netif_t *station;
static uint32_t tried_at;

static void on_address(void *unused, esp_event_base_t base, int32_t id, void *event) { state = DECK_WIFI_CONNECTED; }

static void on_loss(void *unused, esp_event_base_t base, int32_t id, void *event) {
  if (state == DECK_WIFI_NOT_SET) return;
  switch (((wifi_event_sta_disconnected_t *)event)->reason) {
    case WIFI_REASON_ASSOC_LEAVE:
      if (state != DECK_WIFI_JOINING) state = DECK_WIFI_FAILED; // Else radio_join has left the old network.
      break;
    case WIFI_REASON_NO_AP_FOUND: state = DECK_WIFI_NO_NETWORK; break;
    case WIFI_REASON_AUTH_FAIL:
    case WIFI_REASON_HANDSHAKE_TIMEOUT:
    case WIFI_REASON_4WAY_HANDSHAKE_TIMEOUT: state = DECK_WIFI_WRONG_PASSWORD; break;
    default: state = DECK_WIFI_FAILED; break;
  }
}

void radio_start(void) {
  ESP_ERROR_CHECK(esp_netif_init());
  ESP_ERROR_CHECK(esp_event_loop_create_default());
  station = esp_netif_create_default_wifi_sta();
  wifi_init_config_t config = WIFI_INIT_CONFIG_DEFAULT();
  ESP_ERROR_CHECK(esp_wifi_init(&config));
  ESP_ERROR_CHECK(esp_event_handler_register(IP_EVENT, IP_EVENT_STA_GOT_IP, on_address, NULL));
  ESP_ERROR_CHECK(esp_event_handler_register(WIFI_EVENT, WIFI_EVENT_STA_DISCONNECTED, on_loss, NULL));
  ESP_ERROR_CHECK(esp_wifi_set_storage(WIFI_STORAGE_RAM));
  ESP_ERROR_CHECK(esp_wifi_set_mode(WIFI_MODE_STA));
  ESP_ERROR_CHECK(esp_wifi_start()); // With the radio on, the random numbers are fit for keys.
}

void radio_join(const deck_network *network, uint32_t now) {
  state = network->ssid[0] ? DECK_WIFI_JOINING : DECK_WIFI_NOT_SET;
  tried_at = now;
  esp_wifi_disconnect();
  if (!network->ssid[0]) return;
  wifi_config_t config = {0};
  memcpy(config.sta.ssid, network->ssid, strlen(network->ssid));
  memcpy(config.sta.password, network->password, strlen(network->password));
  if (esp_wifi_set_config(WIFI_IF_STA, &config) != ESP_OK || esp_wifi_connect() != ESP_OK) state = DECK_WIFI_FAILED;
}

void radio_poll(deck_net_status *status, uint32_t now) {
  static char ip[16];
  if (state == DECK_WIFI_JOINING && now - tried_at >= JOIN_PATIENCE_MS) state = DECK_WIFI_FAILED;
  status->wifi = state;
  status->ip = ip;
  if (status->wifi > DECK_WIFI_CONNECTED && now - tried_at >= REJOIN_MS) {
    tried_at = now;
    esp_wifi_connect();
  }
  esp_netif_ip_info_t address;
  wifi_ap_record_t point;
  if (status->wifi != DECK_WIFI_CONNECTED) {
    ip[0] = '\0';
    status->rssi = 0;
  } else if (!ip[0] && esp_netif_get_ip_info(station, &address) == ESP_OK && esp_wifi_sta_get_ap_info(&point) == ESP_OK) {
    esp_ip4addr_ntoa(&address.ip, ip, sizeof ip);
    status->rssi = point.rssi;
  }
}
