#include "deck_wire.h"

#include <string.h>

enum { VARINT = 0, FIXED64 = 1, COUNTED = 2, FIXED32 = 5 };
enum { MAGIC_SIZE = 3, CRC_SIZE = 2, LONGEST_BLOCK = 254, SEQ_FIELD = 1 };

static const uint8_t magic[MAGIC_SIZE] = {0xDE, 0xC1, 0x01};

// 64-bit arithmetic is slow on an 8-bit chip, and no field that we read needs it.
static bool take_varint(deck_bytes *from, uint32_t *number) {
  *number = 0;
  if (from->size > 0 && *from->at < 0x80) {
    from->size--;
    *number = *from->at++;
    return true;
  }
  for (uint8_t i = 0; i < 10 && from->size > 0; i++) {
    uint8_t byte = *from->at++, bits = byte & 0x7F;
    from->size--;
    if (i < 4 || (i == 4 && bits < 16)) {
      *number |= (uint32_t)bits << (7 * i);
    } else if (bits != 0) {
      *number = UINT32_MAX;
    }
    if (byte < 0x80) return true;
  }
  return false;
}

bool deck_next(deck_bytes *message, deck_field *field) {
  deck_bytes rest = *message;
  uint32_t tag, size = 0;
  if (!take_varint(&rest, &tag) || tag < 8) return false;
  field->id = tag >> 3;
  field->number = 0;
  field->counted = (tag & 7) == COUNTED;
  switch (tag & 7) {
    case VARINT:
      if (!take_varint(&rest, &field->number)) return false;
      break;
    case COUNTED:
      if (!take_varint(&rest, &size)) return false;
      break;
    case FIXED64: size = 8; break;
    case FIXED32: size = 4; break;
    default: return false;
  }
  if (size > rest.size) return false;
  field->bytes = (deck_bytes){rest.at, field->counted ? (size_t)size : 0};
  *message = (deck_bytes){rest.at + size, rest.size - (size_t)size};
  return true;
}

bool deck_sound(deck_bytes message) {
  deck_field field;
  while (deck_next(&message, &field)) {}
  return message.size == 0;
}

static deck_field find(deck_bytes message, uint32_t id) {
  deck_field field;
  while (deck_next(&message, &field)) {
    if (field.id == id) return field;
  }
  return (deck_field){id, 0, false, {magic, 0}}; // memcpy takes no null pointer, even for no bytes
}

deck_bytes deck_get(deck_bytes message, uint32_t id) { return find(message, id).bytes; }

uint32_t deck_get_number(deck_bytes message, uint32_t id) { return find(message, id).number; }

bool deck_equal(deck_bytes bytes, const char *text) {
  return bytes.size == strlen(text) && (bytes.size == 0 || memcmp(bytes.at, text, bytes.size) == 0);
}

bool deck_copy(char *to, size_t room, deck_bytes text) {
  to[0] = '\0';
  if (text.size == 0) return true;
  if (text.size >= room || memchr(text.at, 0, text.size)) return false;
  memcpy(to, text.at, text.size);
  to[text.size] = '\0';
  return true;
}

static void put(deck_writer *to, uint8_t byte) {
  if (to->size < to->room) {
    to->at[to->size++] = byte;
  } else {
    to->overflowed = true;
  }
}

static void put_varint(deck_writer *to, uint32_t number) {
  for (; number >= 0x80; number >>= 7) put(to, (uint8_t)(number | 0x80));
  put(to, (uint8_t)number);
}

void deck_put_number(deck_writer *to, uint32_t id, uint32_t number) {
  if (number == 0) return;
  put_varint(to, id << 3 | VARINT);
  put_varint(to, number);
}

void deck_put_negative(deck_writer *to, uint32_t id, int32_t number) {
  if (number >= 0) return;
  put_varint(to, id << 3 | VARINT);
  uint32_t bits = (uint32_t)number;
  for (uint8_t i = 0; i < 9; i++, bits = bits >> 7 | 0xFE000000UL) put(to, (uint8_t)(bits | 0x80));
  put(to, 1);
}

void deck_put_bytes(deck_writer *to, uint32_t id, const uint8_t *bytes, size_t size) {
  put_varint(to, id << 3 | COUNTED);
  put_varint(to, (uint32_t)size);
  for (size_t i = 0; i < size; i++) put(to, bytes[i]);
}

void deck_put_text(deck_writer *to, uint32_t id, const char *text) {
  if (text[0] != '\0') deck_put_bytes(to, id, (const uint8_t *)text, strlen(text));
}

// It needs no table, and works on single bytes since an AVR shifts wider numbers in a loop.
uint16_t deck_crc(uint16_t crc, const uint8_t *bytes, size_t size) {
  uint8_t high = (uint8_t)(crc >> 8), low = (uint8_t)crc;
  while (size-- > 0) {
    uint8_t mixed = high ^ *bytes++;
    mixed ^= mixed >> 4;
    high = low ^ (uint8_t)(mixed << 4) ^ (uint8_t)(mixed >> 3);
    low = mixed ^ (uint8_t)(mixed << 5);
  }
  return (uint16_t)((unsigned)high << 8 | low);
}

// A frame goes out from its three parts, so that it needs no buffer of its own.
static uint8_t byte_of(const deck_bytes *part, size_t index) {
  for (; index >= part->size; part++) index -= part->size;
  return part->at[index];
}

void deck_encode(deck_write *write, const deck_frame *frame) {
  DECK_WRITER(head, MAGIC_SIZE + 16);
  for (uint8_t i = 0; i < MAGIC_SIZE; i++) put(&head, magic[i]);
  deck_put_number(&head, SEQ_FIELD, frame->seq);
  put_varint(&head, frame->kind << 3 | COUNTED);
  put_varint(&head, (uint32_t)frame->body.size);
  uint16_t crc = deck_crc(deck_crc(0xFFFF, head.at, head.size), frame->body.at, frame->body.size);
  const uint8_t tail[CRC_SIZE] = {(uint8_t)(crc >> 8), (uint8_t)crc};
  const deck_bytes parts[] = {{head.at, head.size}, frame->body, {tail, CRC_SIZE}};

  size_t size = head.size + frame->body.size + CRC_SIZE;
  for (size_t start = 0; start <= size;) {
    uint8_t run = 0;
    while (run < LONGEST_BLOCK && start + run < size && byte_of(parts, start + run) != 0) run++;
    uint8_t byte = (uint8_t)(run + 1);
    write(&byte, 1);
    for (uint8_t i = 0; i < run; i++) {
      byte = byte_of(parts, start++);
      write(&byte, 1);
    }
    if (run < LONGEST_BLOCK) start++; // past the zero that the block stands for
  }
  const uint8_t end = 0;
  write(&end, 1);
}

static bool unpack(const uint8_t *bytes, size_t size, deck_frame *frame) {
  if (size < MAGIC_SIZE + CRC_SIZE || memcmp(bytes, magic, MAGIC_SIZE) != 0) return false;
  deck_bytes message = {bytes + MAGIC_SIZE, size - MAGIC_SIZE - CRC_SIZE};
  *frame = (deck_frame){0, 0, {bytes, 0}};
  deck_field field;
  while (deck_next(&message, &field)) {
    if (field.id == SEQ_FIELD) {
      frame->seq = field.number;
    } else if (field.counted) {
      frame->kind = field.id;
      frame->body = field.bytes;
    }
  }
  return message.size == 0 && deck_sound(frame->body);
}

static void keep(deck_decoder *decoder, uint8_t byte) {
  if (decoder->size < decoder->room) {
    // Checking a whole frame at its end would leave a small receive buffer unread for too long.
    decoder->crc = deck_crc(decoder->size > 0 ? decoder->crc : 0xFFFF, &byte, 1);
    decoder->buffer[decoder->size++] = byte;
  } else {
    decoder->overflowed = true;
  }
}

deck_decoded deck_decode(deck_decoder *decoder, uint8_t byte, deck_frame *frame) {
  if (byte == 0) {
    size_t size = decoder->size;
    bool torn = decoder->left > 0 || decoder->overflowed || decoder->crc != 0;
    *decoder = (deck_decoder){.buffer = decoder->buffer, .room = decoder->room};
    if (size == 0 && !torn) return DECK_INCOMPLETE;
    return !torn && unpack(decoder->buffer, size, frame) ? DECK_DECODED : DECK_DAMAGED;
  }
  if (decoder->left > 0) {
    decoder->left--;
    keep(decoder, byte);
  } else {
    if (decoder->zero_due) keep(decoder, 0);
    decoder->left = byte - 1;
    decoder->zero_due = decoder->left < LONGEST_BLOCK;
  }
  return DECK_INCOMPLETE;
}
