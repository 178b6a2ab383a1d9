// The bytes of Deck Link: protobuf fields inside checked COBS frames.
#ifndef DECK_WIRE_H
#define DECK_WIRE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A view of somebody else's bytes. A missing field is an empty one.
typedef struct {
  const uint8_t *at;
  size_t size;
} deck_bytes;

typedef struct {
  uint32_t id;
  uint32_t number; // UINT32_MAX for any larger value
  bool counted;    // it is text, bytes or a message
  deck_bytes bytes;
} deck_field;

// Takes one field off a message. At a fault it returns false and leaves the message unempty.
bool deck_next(deck_bytes *message, deck_field *field);
bool deck_sound(deck_bytes message);
deck_bytes deck_get(deck_bytes message, uint32_t id);
uint32_t deck_get_number(deck_bytes message, uint32_t id);
bool deck_equal(deck_bytes bytes, const char *text);
// Copies all of a text and a NUL. If that cannot be done, it leaves "" and returns false.
bool deck_copy(char *to, size_t room, deck_bytes text);

// Builds a message in the caller's buffer. One that outgrows it is never sent.
typedef struct {
  uint8_t *at;
  size_t room, size;
  bool overflowed;
} deck_writer;

#define DECK_WRITER(name, room) \
  uint8_t name##_buffer[room];  \
  deck_writer name = {name##_buffer, room, 0, false}

void deck_put_number(deck_writer *to, uint32_t id, uint32_t number);
void deck_put_negative(deck_writer *to, uint32_t id, int32_t number);
void deck_put_bytes(deck_writer *to, uint32_t id, const uint8_t *bytes, size_t size);
void deck_put_text(deck_writer *to, uint32_t id, const char *text);

// CRC-16/CCITT-FALSE starts from 0xFFFF.
uint16_t deck_crc(uint16_t crc, const uint8_t *bytes, size_t size);

typedef struct {
  uint32_t seq, kind;
  deck_bytes body;
} deck_frame;

typedef void deck_write(const uint8_t *bytes, size_t size);

void deck_encode(deck_write *write, const deck_frame *frame);

typedef struct {
  uint8_t *buffer;
  size_t room, size;
  uint16_t crc;
  uint8_t left;  // of the current COBS block
  bool zero_due; // before the next block
  bool overflowed;
} deck_decoder;

typedef enum { DECK_INCOMPLETE, DECK_DECODED, DECK_DAMAGED } deck_decoded;

// A decoded frame points into the buffer, and lasts until the next call.
deck_decoded deck_decode(deck_decoder *decoder, uint8_t byte, deck_frame *frame);

#endif
