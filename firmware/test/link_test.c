#include <stdlib.h>

#include "rig.h"

void test_wire(void) {
  CHECK(deck_crc(0xFFFF, TEXT("123456789").at, 9) == 0x29B1);
  const uint8_t ping[] = {0x0C, 0xDE, 0xC1, 0x01, 0x08, 0x01, 0x62, 0x02, 0x08, 0x05, 0x88, 0xB6, 0x00}; // the specification's example
  deck_encode(write_out, &(deck_frame){1, DECK_PING, TEXT("\x08\x05")});
  CHECK(out_size == sizeof ping && memcmp(out, ping, sizeof ping) == 0);

  CHECK(deck_get_number(TEXT("\x08\xFE\xFF\xFF\xFF\x0F"), 1) == UINT32_MAX - 1);
  CHECK(deck_get_number(TEXT("\x08\x81\x80\x80\x80\x10"), 1) == UINT32_MAX);
  CHECK(deck_get_number(TEXT("\x11" "12345678" "\x1D" "1234" "\x08\x07"), 1) == 7);
  CHECK(!deck_sound(TEXT("\x0A\x02x")) && !deck_sound(TEXT("\x08")) && !deck_sound(TEXT("\x0B")));
  DECK_WRITER(negative, 16);
  deck_put_negative(&negative, 5, -60);
  CHECK(deck_equal((deck_bytes){negative.at, negative.size}, "\x28\xC4\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x01"));
}

// After any noise, a frame arrives whole if it fits the buffer, and else is counted as damaged.
void random_wire(void) {
  uint8_t payload[700], *buffer = malloc(DECK_SMALLEST_FRAME);
  deck_decoder decoder = {.buffer = buffer, .room = DECK_SMALLEST_FRAME};
  deck_frame frame;
  for (int i = 0; i < 8; i++) {
    for (uint32_t noise = below(2) * below(900); noise > 0; noise--) deck_decode(&decoder, (uint8_t)below(256), &frame);
    deck_decode(&decoder, 0, &frame);

    size_t size = i % 2 ? below(sizeof payload) : 230 + 260 * below(2) + below(20); // around a full block and a full buffer
    uint32_t zeros = below(3), seq = 1 + below(127);
    for (size_t j = 0; j < size; j++) payload[j] = below(8) < zeros ? 0 : (uint8_t)(1 + below(255));
    DECK_WRITER(body, 710);
    deck_put_bytes(&body, 1, payload, size);
    out_size = 0;
    deck_encode(write_out, &(deck_frame){seq, DECK_CERT_PART, {body.at, body.size}});
    for (size_t j = 0; j + 1 < out_size; j++) CHECK(out[j] != 0 && deck_decode(&decoder, out[j], &frame) == DECK_INCOMPLETE);
    if (body.size + 11 > DECK_SMALLEST_FRAME) {
      CHECK(deck_decode(&decoder, 0, &frame) == DECK_DAMAGED);
      continue;
    }
    CHECK(deck_decode(&decoder, 0, &frame) == DECK_DECODED && frame.seq == seq && frame.kind == DECK_CERT_PART);
    CHECK(frame.body.size == body.size && memcmp(frame.body.at, body.at, body.size) == 0);

    size_t at = 1 + below((uint32_t)out_size - 2), code = 0;
    while (code < at) code += out[code];
    if (code > at) { // The CRC is sure to catch one wrong byte, unless that is the length of a block.
      out[at] = (uint8_t)(1 + (out[at] + below(254)) % 255);
      for (size_t j = 0; j < out_size; j++) CHECK(deck_decode(&decoder, out[j], &frame) == (j + 1 < out_size ? DECK_INCOMPLETE : DECK_DAMAGED));
    }
    mutate(out, &out_size);
    for (size_t j = 0; j < out_size; j++) deck_decode(&decoder, out[j], &frame);
  }
  free(buffer);
}

void test_link(void) {
  deck_frame frame;
  DECK_WRITER(nothing, 1);
  boot(DECK_AUTO);
  pass_time(DECK_HELLO_EVERY_MS);
  CHECK(sent(DECK_HELLO, &frame) == 2 && deck_equal(deck_get(frame.body, 2), "rig-1") && deck_get_number(frame.body, 7) == 512);
  CHECK(deck_get_number(deck_get(frame.body, 5), 1) == 128);

  welcome(0);
  CHECK(link.standing == DECK_PENDING && sent(DECK_SUBSCRIBE, NULL) == 0);
  welcome(2);
  pass_time(DECK_RESYNC_EVERY_MS);
  CHECK(link.standing == DECK_ANSWERING && sent(DECK_SUBSCRIBE, &frame) == 2 && deck_get_number(frame.body, 3) == 5);
  deliver(0, DECK_SNAPSHOT_BEGIN, &nothing);
  pass_time(3000);
  CHECK(out_size == 0);

  DECK_WRITER(ping, 16);
  deck_put_negative(&ping, 1, -1); // all 64 bits
  deliver(9, DECK_PING, &ping);
  CHECK(sent(DECK_PONG, &frame) == 1 && frame.seq == 9 && frame.body.size == ping.size && memcmp(frame.body.at, ping.at, ping.size) == 0);
  deliver(10, DECK_WIFI_CONFIG, &nothing);
  CHECK(sent(DECK_RESULT, &frame) == 1 && frame.seq == 10 && deck_get_number(frame.body, 1) == 501);

  const uint8_t torn[] = {0x0C, 0xDE, 0xC1, 0x01, 0x08, 0x01, 0x62, 0x02, 0x08, 0x06, 0x88, 0xB6, 0x00};
  for (size_t i = 0; i < sizeof torn; i++) CHECK(!deck_link_feed(&link, torn[i], now, &frame));
  pass_time(1);
  CHECK(link.damaged == 1 && sent(DECK_SUBSCRIBE, NULL) == 1);

  pass_time(DECK_SILENCE_MS - 2);
  CHECK(link.standing == DECK_ANSWERING);
  pass_time(1);
  CHECK(link.standing == DECK_OFFLINE && sent(DECK_HELLO, NULL) == 1);
}
