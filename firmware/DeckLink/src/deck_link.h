// The conversation with deckd: greeting, subscription and liveness.
#ifndef DECK_LINK_H
#define DECK_LINK_H

#include "deck_wire.h"

// The kinds of frame, by their field numbers. Those from 200 are deckd's own.
enum {
  DECK_HELLO = 10, DECK_WELCOME, DECK_PING, DECK_PONG, DECK_SUBSCRIBE,
  DECK_SNAPSHOT_BEGIN = 20, DECK_AGENT_CHANGED, DECK_AGENT_REMOVED, DECK_SNAPSHOT_END,
  DECK_ANSWER = 30,
  DECK_RESULT = 50,
  DECK_CERT_REQUEST = 60, DECK_CERT_ISSUED, DECK_WIFI_CONFIG, DECK_NET_STATUS, DECK_FIRMWARE_OFFER, DECK_FIRMWARE_STATUS,
  DECK_SCREEN_CONFIG = 200, DECK_CERT_PART,
};
enum { DECK_DONE = 204, DECK_BAD_REQUEST = 400, DECK_NOT_SAVED = 500, DECK_UNSUPPORTED = 501 };
enum { DECK_FIELDS_TILE = 1, DECK_FIELDS_CARD = 2, DECK_FIELDS_PROMPT = 4, DECK_FIELDS_NUMBERS = 8 };
enum { DECK_NO_INPUT, DECK_BUTTON, DECK_ENCODER, DECK_TOUCH };
enum { DECK_SMALLEST_FRAME = 512, DECK_HELLO_EVERY_MS = 2000, DECK_RESYNC_EVERY_MS = 1000, DECK_SILENCE_MS = 15000 };

typedef struct {
  const char *id;       // unique and stable, since admission is bound to it; at most 39 bytes
  const char *type;     // at most 31 bytes
  const char *firmware; // its version, at most 23 bytes
  uint16_t width, height; // of the screen in pixels, or 0
  uint8_t input;
  uint8_t fields;
} deck_board;

typedef enum { DECK_OFFLINE, DECK_PENDING, DECK_VIEWING, DECK_ANSWERING } deck_standing;

typedef struct {
  uint16_t damaged; // frames so far; it comes first so that a debugger or simulator finds it
  const deck_board *board;
  deck_write *write;
  deck_decoder decoder;
  deck_standing standing;
  uint32_t seq, heard_at, asked_at;
  bool stale; // set it to get a fresh snapshot
} deck_link;

// The buffer holds one frame: at least DECK_SMALLEST_FRAME bytes. Times are milliseconds, and may wrap.
void deck_link_init(deck_link *link, const deck_board *board, deck_write *write, uint8_t *buffer, size_t room);
// Starts the conversation, or starts it over.
void deck_link_greet(deck_link *link, uint32_t now);
// Takes a received byte, and returns true when it completes a frame.
bool deck_link_feed(deck_link *link, uint8_t byte, uint32_t now, deck_frame *frame);
// Call it on every turn of the main loop.
void deck_link_tick(deck_link *link, uint32_t now);

void deck_link_send(deck_link *link, uint32_t seq, uint32_t kind, const deck_writer *body);
// Returns the seq that the reply will carry.
uint32_t deck_link_request(deck_link *link, uint32_t kind, const deck_writer *body);
void deck_link_reply(deck_link *link, const deck_frame *request, uint16_t code);
// Answers a request that the board has no use for, so that deckd need not wait. Other frames are ignored.
void deck_link_decline(deck_link *link, const deck_frame *frame);

#endif
