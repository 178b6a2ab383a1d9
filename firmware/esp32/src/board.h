// An ESP32 with an SSD1306 and three buttons, on USB or Wi-Fi. All of it runs in one task.
#ifndef BOARD_H
#define BOARD_H

#include "deck_improv.h"
#include "deck_screen.h"
#include "deck_update.h"
#include "esp_tls.h"

// Give `deckctl devices ota` the same version.
#define FIRMWARE_VERSION "1.0.0"
// With deckd's address here, a board without a certificate asks to be adopted. It trusts whoever answers there.
#define ADOPT_HOST ""
#define ADOPT_PORT 7422

enum { PIN_SDA = 21, PIN_SCL = 22, PIN_LEFT = 18, PIN_RIGHT = 19, PIN_SEND = 23 };

typedef struct {
  uint8_t der[160];
  uint16_t size;
} private_key;

// A key and its certificate are saved in one write, so that a power cut cannot part them.
typedef struct {
  private_key key;
  deck_pass pass;
} credentials;

// store.c
void store_start(void);
void store_load(const char *name, void *value, size_t size); // all zeros if there is none
bool store_save(const char *name, const void *value, size_t size);

// radio.c
void radio_start(void);
void radio_join(const deck_network *network, uint32_t now);
// Joins again after a loss, and fills in wifi, ip and rssi.
void radio_poll(deck_net_status *status, uint32_t now);

// tls.c
// Makes a key, and returns a request for its certificate, which is empty after a failure.
deck_bytes tls_new_key(private_key *key, uint8_t csr[DECK_CSR_ROOM]);
// Without credentials, neither side is verified.
esp_tls_t *tls_dial(const char *host, uint16_t port, const credentials *own);
bool tls_send(esp_tls_t *tls, const void *bytes, size_t size);
// Returns 0 if nothing has come, and -1 once the connection has ended.
int tls_receive(esp_tls_t *tls, uint8_t *bytes, size_t room);
void tls_close(esp_tls_t **tls);

// slot.c
const deck_slot *slot_find(void);
void slot_keep(void);
// Goes back to the old firmware if a new one has not reached deckd in time.
void slot_watch(uint32_t now);

// panel.c
void panel_start(void);
void panel_poll(deck_screen *screen, deck_link *link, uint32_t now);

#endif
