// Usage: core-test [ROUNDS [SEED]]
#include "rig.h"

#include <stdio.h>
#include <stdlib.h>

deck_board board = {"rig-1", "rig", "1.0", 0, 0, DECK_ENCODER, DECK_FIELDS_TILE | DECK_FIELDS_PROMPT};
deck_link link;
deck_screen screen;
uint32_t now;
uint8_t out[1 << 16];
size_t out_size;
static unsigned long seed;
static uint64_t state;

void fail(const char *file, int line, const char *condition) {
  fprintf(stderr, "%s:%d: seed %lu: not true: %s\n", file, line, seed, condition);
  exit(1);
}

uint32_t below(uint32_t bound) {
  state = state * 6364136223846793005ULL + 1442695040888963407ULL;
  return (uint32_t)((state >> 32) * bound >> 32);
}

uint8_t *exactly(const uint8_t *bytes, size_t size) {
  uint8_t *copy = malloc(size + !size);
  CHECK(copy != NULL);
  return memcpy(copy, bytes, size);
}

void mutate(uint8_t *bytes, size_t *size) {
  for (uint32_t edits = below(4); edits > 0 && *size > 0; edits--) {
    size_t at = below((uint32_t)*size);
    switch (below(5)) {
      case 0: *size = at; break;
      case 1: memmove(bytes + at, bytes + at + 1, --*size - at); break;
      case 2: bytes[at] ^= (uint8_t)(1 << below(8)); break;
      case 3: bytes[at] = 0xFF; break;
      default: bytes[at] = (uint8_t)below(256); break;
    }
  }
}

void write_out(const uint8_t *bytes, size_t size) {
  CHECK(size <= sizeof out - out_size);
  memcpy(out + out_size, bytes, size);
  out_size += size;
}

void boot(uint8_t orientation) {
  static uint8_t buffer[DECK_SMALLEST_FRAME];
  now = UINT32_MAX - below(3000); // The clock wraps in most tests.
  out_size = 0;
  deck_screen_init(&screen, &board, orientation);
  deck_link_init(&link, &board, write_out, buffer, sizeof buffer);
  deck_link_greet(&link, now);
}

static void write_in(const uint8_t *bytes, size_t size) {
  deck_frame frame;
  while (size-- > 0) {
    if (!deck_link_feed(&link, *bytes++, now, &frame)) continue;
    uint8_t *body = exactly(frame.body.at, frame.body.size);
    frame.body.at = body;
    deck_screen_take(&screen, &link, &frame);
    deck_link_decline(&link, &frame);
    free(body);
  }
}

void deliver(uint32_t seq, uint32_t kind, const deck_writer *body) {
  CHECK(!body->overflowed);
  deck_encode(write_in, &(deck_frame){seq, kind, {body->at, body->size}});
}

void welcome(uint32_t scope) {
  DECK_WRITER(body, 8);
  deck_put_number(&body, 5, scope);
  deck_put_number(&body, 6, scope > 0);
  deliver(1, DECK_WELCOME, &body);
}

void pass_time(uint32_t ms) {
  uint8_t page, x, pixels[DECK_SLICE];
  for (; ms > 0; ms--) {
    deck_link_tick(&link, ++now);
    if (deck_screen_slice(&screen, &link, now, &page, &x, pixels)) CHECK(page < 8 && x + DECK_SLICE <= DECK_SCREEN_WIDTH);
  }
}

int sent(uint32_t kind, deck_frame *last) {
  static uint8_t buffer[4096], kept[4096];
  deck_decoder decoder = {.buffer = buffer, .room = sizeof buffer};
  int count = 0;
  for (size_t i = 0; i < out_size; i++) {
    deck_frame frame;
    deck_decoded decoded = deck_decode(&decoder, out[i], &frame);
    CHECK(decoded != DECK_DAMAGED);
    if (decoded != DECK_DECODED || frame.kind != kind) continue;
    count++;
    frame.body.at = memcpy(kept, frame.body.at, frame.body.size);
    if (last) *last = frame;
  }
  out_size = 0;
  return count;
}

int main(int argc, char **argv) {
  unsigned long rounds = argc > 1 ? strtoul(argv[1], NULL, 10) : 400, first = argc > 2 ? strtoul(argv[2], NULL, 10) : 1;
  test_wire();
  test_link();
  test_screen();
  test_update();
  test_wifi();
  for (seed = first; seed < first + rounds; seed++) {
    state = seed * 0x9E3779B97F4A7C15ULL;
    random_wire();
    random_fleet();
    random_frames();
    random_update();
    random_wifi();
  }
  printf("passed %lu random rounds\n", rounds);
  return 0;
}
