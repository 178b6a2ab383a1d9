// What a Wi-Fi board is told and tells: its network, its certificate and its status.
#ifndef DECK_WIFI_H
#define DECK_WIFI_H

#include "deck_link.h"

typedef enum {
  DECK_WIFI_NOT_SET = 2, DECK_WIFI_IDLE, DECK_WIFI_JOINING, DECK_WIFI_CONNECTED, DECK_WIFI_WRONG_PASSWORD,
  DECK_WIFI_NO_NETWORK, DECK_WIFI_FAILED, DECK_WIFI_DECK_UNREACHABLE, DECK_WIFI_CERT_REJECTED,
} deck_wifi_state;

typedef struct {
  char ssid[33], password[65];
} deck_network;

// Reads a DECK_WIFI_CONFIG, and returns false for a bad one. An empty SSID means: forget the network.
bool deck_network_read(deck_network *network, const deck_frame *frame);

typedef struct {
  bool over_wifi, has_cert;
  deck_wifi_state wifi;
  const char *ssid, *ip;
  int8_t rssi;
} deck_net_status;

void deck_net_report(deck_link *link, const deck_net_status *status);

enum { DECK_HOSTS = 4, DECK_CSR_ROOM = 600 };

// All that a board needs to reach deckd over TLS, but for its key.
typedef struct {
  uint8_t cert[800], ca[600]; // DER
  uint16_t cert_size, ca_size, port;
  char hosts[DECK_HOSTS][64], serial[40];
  uint8_t host_count;
} deck_pass;

typedef struct {
  deck_pass pass;
  uint32_t seq; // of the open request, or 0
} deck_pairing;

// Says whether a DECK_WELCOME calls for a new certificate.
bool deck_pairing_due(const deck_pass *held, const deck_frame *welcome);
void deck_pairing_request(deck_pairing *pairing, deck_link *link, const uint8_t *csr, size_t size);
// Give it every frame. It returns true when pairing->pass is complete and should be saved.
bool deck_pairing_take(deck_pairing *pairing, const deck_frame *frame);

#endif
