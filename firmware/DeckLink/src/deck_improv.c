#include "deck_improv.h"

#include <string.h>

enum { HEADER_SIZE = 7, TYPE_AT = 7, LENGTH_AT = 8, DATA_AT = 9 };
enum { TYPE_STATE = 1, TYPE_ERROR, TYPE_COMMAND, TYPE_RESULT };
enum { NO_ERROR, MALFORMED, UNKNOWN_COMMAND, CANNOT_JOIN };
enum { CREDENTIALS = 1, GET_STATE, GET_INFO };

static const uint8_t header[HEADER_SIZE] = {'I', 'M', 'P', 'R', 'O', 'V', 1};

static uint8_t sum(const uint8_t *bytes, size_t size) {
  uint8_t total = 0;
  while (size-- > 0) total += *bytes++;
  return total;
}

static void send(deck_improv *improv, uint8_t type, const uint8_t *data, uint8_t size) {
  const uint8_t head[] = {type, size};
  // The zero keeps the packet out of a Deck Link frame that follows it.
  const uint8_t tail[] = {(uint8_t)(sum(header, HEADER_SIZE) + type + size + sum(data, size)), '\n', 0};
  improv->write(header, HEADER_SIZE);
  improv->write(head, sizeof head);
  improv->write(data, size);
  improv->write(tail, sizeof tail);
}

static void send_byte(deck_improv *improv, uint8_t type, uint8_t value) { send(improv, type, &value, 1); }

static void send_result(deck_improv *improv, uint8_t command, const char *const *texts, uint8_t count) {
  uint8_t data[255] = {command}, size = 2;
  for (uint8_t i = 0; i < count; i++) {
    size_t length = strlen(texts[i]);
    if (length >= sizeof data - size) break;
    data[size++] = (uint8_t)length;
    memcpy(data + size, texts[i], length);
    size += (uint8_t)length;
  }
  data[1] = size - 2;
  send(improv, TYPE_RESULT, data, size);
}

static bool take_text(deck_bytes *from, char *to, size_t room) {
  if (from->size == 0 || from->at[0] >= from->size) return false;
  deck_bytes text = {from->at + 1, from->at[0]};
  *from = (deck_bytes){text.at + text.size, from->size - 1 - text.size};
  return deck_copy(to, room, text);
}

static bool obey(deck_improv *improv, const uint8_t *data, uint8_t size, deck_network *network) {
  bool sound = size >= 2 && data[1] == size - 2;
  if (sound && data[0] == CREDENTIALS) {
    deck_bytes arguments = {data + 2, data[1]};
    sound = take_text(&arguments, network->ssid, sizeof network->ssid) && network->ssid[0] != '\0' &&
            take_text(&arguments, network->password, sizeof network->password);
  }
  uint8_t error = !sound ? MALFORMED : data[0] < CREDENTIALS || data[0] > GET_INFO ? UNKNOWN_COMMAND : NO_ERROR;
  send_byte(improv, TYPE_ERROR, error);
  if (error != NO_ERROR) return false;
  if (data[0] == GET_INFO) {
    const char *const info[] = {"DeckLink", improv->board->firmware, improv->board->type, improv->board->id};
    send_result(improv, GET_INFO, info, 4);
    return false;
  }
  if (data[0] == CREDENTIALS) improv->state = DECK_IMPROV_JOINING;
  send_byte(improv, TYPE_STATE, improv->state);
  if (improv->state == DECK_IMPROV_JOINED) send_result(improv, GET_STATE, NULL, 0);
  return data[0] == CREDENTIALS;
}

bool deck_improv_feed(deck_improv *improv, uint8_t byte, deck_network *network) {
  uint8_t *packet = improv->packet;
  if (improv->size < HEADER_SIZE && byte != header[improv->size]) {
    improv->size = 0;
    if (byte != header[0]) return false;
  }
  packet[improv->size++] = byte;
  if (improv->size <= DATA_AT || improv->size - DATA_AT <= packet[LENGTH_AT]) return false;
  improv->size = 0;
  if (packet[TYPE_AT] != TYPE_COMMAND) return false;
  bool intact = byte == sum(packet, DATA_AT + packet[LENGTH_AT]);
  return obey(improv, packet + DATA_AT, intact ? packet[LENGTH_AT] : 0, network);
}

void deck_improv_joined(deck_improv *improv, bool joined) {
  bool asked = improv->state == DECK_IMPROV_JOINING;
  improv->state = joined ? DECK_IMPROV_JOINED : DECK_IMPROV_READY;
  if (!asked) return;
  if (!joined) send_byte(improv, TYPE_ERROR, CANNOT_JOIN);
  send_byte(improv, TYPE_STATE, improv->state);
  if (joined) send_result(improv, CREDENTIALS, NULL, 0);
}
