#include <stdio.h>
#include <stdlib.h>

#include "rig.h"

enum { SLOT_SIZE = 3000 };
static uint8_t image[SLOT_SIZE + 1], flash[SLOT_SIZE];
static uint32_t flashed, promised;
static bool active, worn;

// The receiver only compares digests, so any in which every byte counts will do.
static void digest_of(const uint8_t *bytes, size_t size, uint8_t digest[DECK_DIGEST_SIZE]) {
  uint64_t hash = size;
  for (size_t i = 0; i < size; i++) hash = (hash ^ bytes[i]) * 1099511628211ULL;
  memset(digest, 0, DECK_DIGEST_SIZE);
  memcpy(digest + DECK_DIGEST_SIZE - sizeof hash, &hash, sizeof hash);
}

static bool begin(uint32_t size) {
  CHECK(size <= SLOT_SIZE);
  flashed = 0;
  promised = size;
  return true;
}

static bool append(const uint8_t *bytes, size_t size) {
  CHECK(!active && size <= promised - flashed);
  memcpy(flash + flashed, bytes, size);
  flashed += (uint32_t)size;
  return !worn;
}

static void digest(uint8_t sha256[DECK_DIGEST_SIZE]) { digest_of(flash, flashed, sha256); }
static bool activate(void) { return active = true; }

static const deck_slot slot = {SLOT_SIZE, begin, append, digest, activate};
static deck_update update;

static void start(void) {
  boot(DECK_AUTO);
  update = (deck_update){.slot = &slot};
  active = worn = false;
  for (size_t i = 0; i < sizeof image; i++) image[i] = (uint8_t)below(256);
}

static uint32_t reported(void) {
  deck_frame frame;
  return sent(DECK_FIRMWARE_STATUS, &frame) > 0 ? deck_get_number(frame.body, 1) : 0;
}

static uint32_t offer(const char *type, uint32_t size, const char *path, bool over_wifi, bool damaged) {
  uint8_t sha256[DECK_DIGEST_SIZE];
  digest_of(image, size, sha256);
  DECK_WRITER(body, 200);
  deck_put_text(&body, 1, type);
  deck_put_number(&body, 3, size);
  deck_put_bytes(&body, 4, sha256, sizeof sha256);
  deck_put_text(&body, 5, path);
  if (damaged) mutate(body.at, &body.size);
  uint8_t *copy = exactly(body.at, body.size);
  deck_update_offer(&update, &link, &(deck_frame){0, DECK_FIRMWARE_OFFER, {copy, body.size}}, over_wifi);
  free(copy);
  return reported();
}

// One connection, which brings a head and the image from start to end in pieces of any size.
static void serve(const char *head, uint32_t start, uint32_t end, bool damaged) {
  char request[200], range[40];
  CHECK(deck_update_request(&update, "deck", request, sizeof request) == strlen(request));
  snprintf(range, sizeof range, "\r\nRange: bytes=%lu-\r\n\r\n", (unsigned long)flashed);
  CHECK(strstr(request, flashed > 0 ? range : " HTTP/1.1\r\nHost: deck\r\n\r\n"));

  uint8_t reply[200 + sizeof image];
  size_t size = (size_t)snprintf((char *)reply, 200, head, (unsigned long)start);
  if (damaged && below(2)) mutate(reply, &size);
  memcpy(reply + size, image + start, end - start);
  size += end - start;
  if (damaged && below(2)) mutate(reply, &size);
  bool more = true;
  for (size_t at = 0, piece; more && at < size; at += piece) {
    piece = 1 + below((uint32_t)(size - at));
    uint8_t *copy = exactly(reply + at, piece);
    more = deck_update_feed(&update, &link, copy, piece);
    free(copy);
  }
}

static const char whole[] = "HTTP/1.1 200 OK\r\nContent-Type: application/octet-stream; with-a-parameter=that-is-long\r\n\r\n";
static const char part[] = "HTTP/1.1 206 Partial Content\r\nContent-Range: bytes %lu-9/10\r\n\r\n";

void test_update(void) {
  start();
  CHECK(offer("rig", 100, "/a", false, false) == DECK_REFUSED);
  CHECK(offer("other", 100, "/a", true, false) == DECK_REFUSED);
  CHECK(offer("rig", 0, "/a", true, false) == DECK_REFUSED);
  CHECK(offer("rig", SLOT_SIZE + 1, "/a", true, false) == DECK_REFUSED);
  CHECK(offer("rig", 100, "/a b\r\n", true, false) == DECK_REFUSED && update.state == DECK_NO_UPDATE);

  CHECK(offer("rig", 100, "/a", true, false) == DECK_DOWNLOADING);
  serve(whole, 0, 40, false);
  CHECK(offer("rig", 99, "/a", true, false) == DECK_REFUSED && update.state == DECK_DOWNLOADING);
  serve("HTTP/1.1 503 Busy\r\n\r\n", 0, 10, false);
  CHECK(update.state == DECK_DOWNLOADING && flashed == 40);
  serve(part, 41, 100, false);
  CHECK(reported() == DECK_UPDATE_FAILED && flashed == 40);

  CHECK(offer("rig", 100, "/a", true, false) == DECK_DOWNLOADING && flashed == 0);
  serve("HTTP/1.1 404 Not Found\r\n\r\n", 0, 10, false);
  CHECK(reported() == DECK_UPDATE_FAILED && flashed == 0);

  CHECK(offer("rig", 100, "/a", true, false) == DECK_DOWNLOADING);
  image[50] ^= 1;
  serve(whole, 0, 100, false);
  CHECK(reported() == DECK_UPDATE_FAILED && !active);

  CHECK(offer("rig", 100, "/a", true, false) == DECK_DOWNLOADING);
  worn = true;
  serve(whole, 0, 100, false);
  CHECK(reported() == DECK_UPDATE_FAILED && !active);
}

// Dropped connections never stop an update, and no damage gets a wrong image activated.
void random_update(void) {
  start();
  bool damaged = below(2);
  uint32_t size = 1 + below(SLOT_SIZE);
  offer("rig", size, "/v1/firmware/rig/2", true, damaged && below(2));
  for (int connection = 0; connection < 8 && update.state == DECK_DOWNLOADING && flashed <= size; connection++) {
    if (below(2)) offer("rig", size, "/v1/firmware/rig/2", true, damaged);
    uint32_t from = below(3) ? flashed : 0;
    serve(from > 0 ? part : whole, from, connection > 3 ? size + (damaged && below(2)) : from + below(size - from + 1), damaged);
  }
  CHECK(damaged || (active && reported() == DECK_RESTARTING));
  CHECK(active == (update.state == DECK_RESTARTING));
  CHECK(!active || (flashed == size && memcmp(flash, image, size) == 0));
}
