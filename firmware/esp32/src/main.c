// Keeps one conversation with deckd: on USB while deckd answers there, and else over Wi-Fi.
#include <stdio.h>

#include "board.h"
#include "driver/uart.h"
#include "esp_mac.h"
#include "esp_system.h"
#include "esp_timer.h"
#include "freertos/FreeRTOS.h"
#include "freertos/task.h"

enum { FRAME_ROOM = 4096, REDIAL_MS = 5000, STALL_MS = 20000 };

static char id[18];
static deck_board board = {id, "esp32-oled", FIRMWARE_VERSION, 0, 0, DECK_BUTTON, DECK_FIELDS_TILE | DECK_FIELDS_PROMPT};
static deck_link usb, air;
static deck_screen screen;
static deck_improv improv;
static deck_update update;
static deck_pairing pairing;

static deck_network network;
static credentials own;
static private_key next_key;
static uint8_t orientation;

static esp_tls_t *stream, *download;
static deck_http upgrade;
static const char *host = "";
static bool adopting;
static uint32_t dialled_at, streamed_at, downloaded_at;
static deck_wifi_state reach = DECK_WIFI_CONNECTED; // how the latest call to deckd went
static deck_net_status status = {.ssid = network.ssid, .ip = ""};

static uint32_t now(void) { return (uint32_t)(esp_timer_get_time() / 1000); }

static deck_link *current(void) { return stream ? &air : &usb; }

static void write_usb(const uint8_t *bytes, size_t size) { uart_write_bytes(UART_NUM_0, bytes, size); }

// Gathers a frame into one TLS record. A failed write shows as the end of the stream at the next read.
static void write_air(const uint8_t *bytes, size_t size) {
  static uint8_t record[1024];
  static size_t filled;
  for (size_t i = 0; i < size; i++) {
    record[filled++] = bytes[i];
    if (bytes[i] != 0 && filled < sizeof record) continue;
    if (stream && upgrade.ended) tls_send(stream, record, filled);
    filled = 0;
  }
}

static void hang_up(void) {
  tls_close(&stream);
  tls_close(&download);
  air.standing = DECK_OFFLINE;
  dialled_at = now();
}

static bool keep_network(const deck_network *given) {
  if (!store_save("network", given, sizeof *given)) return false;
  network = *given;
  reach = DECK_WIFI_CONNECTED;
  radio_join(&network, now());
  return true;
}

static void report(deck_link *link) {
  status.over_wifi = link == &air;
  status.has_cert = own.pass.cert_size > 0;
  if (link->standing != DECK_OFFLINE) deck_net_report(link, &status);
}

// A certificate comes over the cable or by adoption, never over a link that one has already opened.
static void pair(deck_link *link, const deck_frame *frame) {
  if (link == &air && !adopting) return;
  if (frame->kind == DECK_WELCOME && deck_pairing_due(&own.pass, frame)) {
    uint8_t buffer[DECK_CSR_ROOM];
    deck_bytes csr = tls_new_key(&next_key, buffer);
    if (csr.size > 0) deck_pairing_request(&pairing, link, csr.at, csr.size);
  } else if (deck_pairing_take(&pairing, frame)) {
    credentials issued = {next_key, pairing.pass};
    if (store_save("credentials", &issued, sizeof issued)) own = issued;
    reach = DECK_WIFI_CONNECTED;
    report(link);
  }
}

static void take(deck_link *link, const deck_frame *frame) {
  if (link == &usb && usb.standing != DECK_OFFLINE && stream) hang_up();
  pair(link, frame);
  if (link != current() || (link == &air && adopting)) return; // Whoever adopts is not verified yet.
  deck_screen_take(&screen, link, frame);
  deck_network given;
  switch (frame->kind) {
    case DECK_WELCOME:
      slot_keep();
      report(link);
      break;
    case DECK_WIFI_CONFIG:
      deck_link_reply(link, frame, link != &usb || !deck_network_read(&given, frame) ? DECK_BAD_REQUEST : keep_network(&given) ? DECK_DONE : DECK_NOT_SAVED);
      status.wifi = DECK_WIFI_IDLE; // so that the radio's state is news, whatever it is
      break;
    case DECK_SCREEN_CONFIG:
      if (!deck_screen_orient(link, frame, &orientation)) break;
      store_save("orientation", &orientation, sizeof orientation);
      deck_screen_init(&screen, &board, orientation);
      deck_link_greet(link, now());
      break;
    case DECK_FIRMWARE_OFFER: deck_update_offer(&update, link, frame, link == &air); break;
    default: break;
  }
}

static void poll_usb(void) {
  uint8_t bytes[256];
  deck_frame frame;
  deck_network given;
  int count = uart_read_bytes(UART_NUM_0, bytes, sizeof bytes, 0);
  for (int i = 0; i < count; i++) {
    if (deck_link_feed(&usb, bytes[i], now(), &frame)) take(&usb, &frame);
    if (deck_improv_feed(&improv, bytes[i], &given) && !keep_network(&given)) deck_improv_joined(&improv, false);
  }
  deck_link_tick(&usb, now());
}

static void poll_radio(void) {
  deck_wifi_state before = status.wifi;
  radio_poll(&status, now());
  if (status.wifi != DECK_WIFI_JOINING) deck_improv_joined(&improv, status.wifi == DECK_WIFI_CONNECTED);
  if (status.wifi != DECK_WIFI_CONNECTED) {
    if (stream) hang_up();
  } else if (usb.standing == DECK_OFFLINE) {
    status.wifi = reach;
  }
  if (status.wifi != before) report(current());
}

static void dial(void) {
  static uint8_t turn;
  // Only the cable replaces a certificate: else anybody who can make a call fail could adopt the board.
  adopting = own.pass.cert_size == 0;
  host = adopting ? ADOPT_HOST : own.pass.hosts[turn % own.pass.host_count];
  if (!host[0]) return;
  stream = tls_dial(host, adopting ? ADOPT_PORT : own.pass.port, adopting ? NULL : &own);
  upgrade = (deck_http){0};
  dialled_at = streamed_at = now();
  char request[160];
  int size = snprintf(request, sizeof request, "GET /v1/link HTTP/1.1\r\nHost: %s\r\nUpgrade: deck-link\r\nConnection: Upgrade\r\n\r\n", host);
  if (stream && tls_send(stream, request, (size_t)size)) return;
  hang_up();
  reach = DECK_WIFI_DECK_UNREACHABLE;
  turn++;
}

static void take_upgrade(void) {
  bool rejected = upgrade.status == 401 || upgrade.status == 403;
  reach = upgrade.status == 101 ? DECK_WIFI_CONNECTED : rejected ? DECK_WIFI_CERT_REJECTED : DECK_WIFI_DECK_UNREACHABLE;
  if (reach != DECK_WIFI_CONNECTED) {
    hang_up();
    return;
  }
  deck_link_init(&air, &board, write_air, air.decoder.buffer, FRAME_ROOM);
  deck_link_greet(&air, now());
}

static void poll_air(void) {
  if (!stream) {
    bool joined = status.ip[0] != '\0';
    if (joined && usb.standing == DECK_OFFLINE && now() - dialled_at >= REDIAL_MS) dial();
    return;
  }
  uint8_t bytes[512];
  deck_frame frame;
  int count = tls_receive(stream, bytes, sizeof bytes);
  if (count > 0) streamed_at = now();
  if (count < 0 || now() - streamed_at >= DECK_SILENCE_MS) hang_up();
  for (int i = 0; i < count && stream; i++) {
    if (!upgrade.ended) {
      if (deck_http_feed(&upgrade, bytes[i])) take_upgrade();
    } else if (deck_link_feed(&air, bytes[i], now(), &frame)) {
      take(&air, &frame);
    }
  }
  if (stream && upgrade.ended) deck_link_tick(&air, now());
}

static void poll_download(void) {
  if (update.state == DECK_RESTARTING) {
    vTaskDelay(pdMS_TO_TICKS(500)); // for the last status to leave
    esp_restart();
  }
  if (update.state != DECK_DOWNLOADING || air.standing == DECK_OFFLINE) return;
  if (!download) {
    if (now() - downloaded_at < REDIAL_MS) return;
    char request[256];
    size_t size = deck_update_request(&update, host, request, sizeof request);
    download = tls_dial(host, own.pass.port, &own);
    if (download && !tls_send(download, request, size)) tls_close(&download);
    downloaded_at = now();
    return;
  }
  static uint8_t bytes[4096];
  int count = tls_receive(download, bytes, sizeof bytes);
  if (count > 0) downloaded_at = now();
  if (count < 0 || now() - downloaded_at >= STALL_MS || !deck_update_feed(&update, &air, bytes, (size_t)count)) tls_close(&download);
}

void app_main(void) {
  uint8_t mac[6];
  ESP_ERROR_CHECK(esp_read_mac(mac, ESP_MAC_WIFI_STA));
  snprintf(id, sizeof id, "%02X:%02X:%02X:%02X:%02X:%02X", mac[0], mac[1], mac[2], mac[3], mac[4], mac[5]);
  ESP_ERROR_CHECK(uart_driver_install(UART_NUM_0, 2 * FRAME_ROOM, 1024, 0, NULL, 0)); // The console has set 115200 baud.
  store_start();
  store_load("network", &network, sizeof network);
  store_load("credentials", &own, sizeof own);
  store_load("orientation", &orientation, sizeof orientation);
  radio_start();
  radio_join(&network, now());
  panel_start();

  static uint8_t usb_frame[FRAME_ROOM], air_frame[FRAME_ROOM];
  update.slot = slot_find();
  improv = (deck_improv){.board = &board, .write = write_usb, .state = DECK_IMPROV_READY};
  deck_screen_init(&screen, &board, orientation);
  deck_link_init(&usb, &board, write_usb, usb_frame, FRAME_ROOM);
  deck_link_init(&air, &board, write_air, air_frame, FRAME_ROOM);
  deck_link_greet(&usb, now());
  for (;; vTaskDelay(1)) {
    poll_usb();
    poll_radio();
    poll_air();
    poll_download();
    panel_poll(&screen, current(), now());
    slot_watch(now());
  }
}
