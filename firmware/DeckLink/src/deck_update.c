#include "deck_update.h"

#include <stdio.h>
#include <string.h>

enum { PERCENT_STEP = 5 };

void deck_update_report(deck_link *link, deck_update_state state, uint8_t percent, const char *why) {
  DECK_WRITER(status, 102);
  deck_put_number(&status, 1, state);
  deck_put_number(&status, 2, percent);
  deck_put_text(&status, 3, why);
  deck_link_send(link, 0, DECK_FIRMWARE_STATUS, &status);
}

static void enter(deck_update *update, deck_link *link, deck_update_state state, const char *why) {
  update->state = state;
  deck_update_report(link, state, update->percent, why);
}

void deck_update_fail(deck_update *update, deck_link *link, const char *why) { enter(update, link, DECK_UPDATE_FAILED, why); }

// The path goes into a request line.
static bool plain_path(deck_bytes path) {
  for (size_t i = 0; i < path.size; i++) {
    if (path.at[i] <= ' ' || path.at[i] > '~') return false;
  }
  return path.size > 0 && path.size < DECK_PATH_ROOM && path.at[0] == '/';
}

void deck_update_offer(deck_update *update, deck_link *link, const deck_frame *frame, bool over_wifi) {
  uint32_t size = deck_get_number(frame->body, 3);
  deck_bytes sha256 = deck_get(frame->body, 4), path = deck_get(frame->body, 5);
  bool begun = update->state == DECK_DOWNLOADING || update->state == DECK_RESTARTING;
  const char *refusal = NULL;
  if (!over_wifi) {
    refusal = "updates come over Wi-Fi only";
  } else if (!deck_equal(deck_get(frame->body, 1), link->board->type)) {
    refusal = "the image is for another board";
  } else if (size == 0 || sha256.size != DECK_DIGEST_SIZE || !plain_path(path)) {
    refusal = "the offer is incomplete";
  } else if (size > update->slot->size) {
    refusal = "the image is larger than the slot";
  } else if (begun && (size != update->size || memcmp(sha256.at, update->sha256, DECK_DIGEST_SIZE) != 0)) {
    refusal = "another update is under way";
  }
  if (refusal) {
    deck_update_report(link, DECK_REFUSED, 0, refusal);
    return;
  }
  if (!begun) {
    *update = (deck_update){.slot = update->slot, .state = DECK_DOWNLOADING, .size = size};
    memcpy(update->sha256, sha256.at, DECK_DIGEST_SIZE);
    if (!update->slot->begin(size)) {
      deck_update_fail(update, link, "the slot cannot be written");
      return;
    }
  }
  deck_copy(update->path, sizeof update->path, path);
  enter(update, link, update->state, "");
}

size_t deck_update_request(deck_update *update, const char *host, char *request, size_t room) {
  update->reply = (deck_http){.status = 0};
  char range[32] = "";
  if (update->written > 0) snprintf(range, sizeof range, "Range: bytes=%lu-\r\n", (unsigned long)update->written);
  int size = snprintf(request, room, "GET %s HTTP/1.1\r\nHost: %s\r\n%s\r\n", update->path, host, range);
  return size > 0 && (size_t)size < room ? (size_t)size : 0;
}

static bool take_head(deck_update *update, deck_link *link) {
  uint16_t status = update->reply.status;
  update->position = status == 206 ? update->reply.range_start : 0;
  if ((status == 200 || status == 206) && update->position <= update->written) return true;
  if (status < 500) deck_update_fail(update, link, status == 404 ? "the update was withdrawn" : "deckd did not serve the image");
  return false;
}

static void finish(deck_update *update, deck_link *link) {
  enter(update, link, DECK_VERIFYING, "");
  uint8_t sha256[DECK_DIGEST_SIZE];
  update->slot->digest(sha256);
  if (memcmp(sha256, update->sha256, DECK_DIGEST_SIZE) != 0) {
    deck_update_fail(update, link, "the image does not match its SHA-256");
  } else if (!update->slot->activate()) {
    deck_update_fail(update, link, "the image is no firmware for this chip");
  } else {
    enter(update, link, DECK_RESTARTING, "");
  }
}

bool deck_update_feed(deck_update *update, deck_link *link, const uint8_t *bytes, size_t size) {
  if (update->state != DECK_DOWNLOADING) return false;
  for (; size > 0 && !update->reply.ended; size--) {
    if (deck_http_feed(&update->reply, *bytes++) && !take_head(update, link)) return false;
  }
  for (; size > 0 && update->position < update->written; size--, bytes++) update->position++; // A server may ignore the range.
  if (size == 0) return true;
  if (size > update->size - update->written) {
    deck_update_fail(update, link, "the image is longer than offered");
  } else if (!update->slot->append(bytes, size)) {
    deck_update_fail(update, link, "the slot cannot be written");
  } else {
    update->position = update->written += (uint32_t)size;
    uint8_t percent = (uint8_t)((uint64_t)update->written * 100 / update->size);
    if (percent >= update->percent + PERCENT_STEP) {
      update->percent = percent;
      enter(update, link, DECK_DOWNLOADING, "");
    }
    if (update->written == update->size) finish(update, link);
  }
  return update->state == DECK_DOWNLOADING;
}
