// Receives a firmware image: takes the offer, reads the download, resumes it and checks it.
#ifndef DECK_UPDATE_H
#define DECK_UPDATE_H

#include "deck_http.h"
#include "deck_link.h"

typedef enum { DECK_NO_UPDATE, DECK_DOWNLOADING, DECK_VERIFYING, DECK_RESTARTING, DECK_UPDATE_FAILED, DECK_REFUSED } deck_update_state;

enum { DECK_DIGEST_SIZE = 32, DECK_PATH_ROOM = 96 };

// The spare firmware slot. A board that has TLS has SHA-256 too, so the slot does the hashing.
typedef struct {
  uint32_t size;
  bool (*begin)(uint32_t size); // also starts a new hash
  bool (*append)(const uint8_t *bytes, size_t size);
  void (*digest)(uint8_t sha256[DECK_DIGEST_SIZE]); // of all that was appended
  bool (*activate)(void);                           // makes it the one to boot
} deck_slot;

// Start from all zeros but for the slot. Restart the board when state is DECK_RESTARTING.
typedef struct {
  const deck_slot *slot;
  deck_update_state state;
  uint32_t size, written;
  uint32_t position; // in the image, of the next byte that the connection brings
  uint8_t sha256[DECK_DIGEST_SIZE], percent;
  char path[DECK_PATH_ROOM];
  deck_http reply;
} deck_update;

// Takes a DECK_FIRMWARE_OFFER. Afterwards, download while state is DECK_DOWNLOADING.
void deck_update_offer(deck_update *update, deck_link *link, const deck_frame *frame, bool over_wifi);
// Writes the request for a new connection, and returns its length, or 0 if it does not fit.
size_t deck_update_request(deck_update *update, const char *host, char *request, size_t room);
// Takes what that connection brings. When it returns false, close the connection.
bool deck_update_feed(deck_update *update, deck_link *link, const uint8_t *bytes, size_t size);
void deck_update_fail(deck_update *update, deck_link *link, const char *why);
void deck_update_report(deck_link *link, deck_update_state state, uint8_t percent, const char *why);

#endif
