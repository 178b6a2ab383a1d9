// Reads the head of an HTTP reply, for the link's upgrade and for downloads.
#ifndef DECK_HTTP_H
#define DECK_HTTP_H

#include <stdbool.h>
#include <stdint.h>

// Start from all zeros.
typedef struct {
  uint16_t status;
  uint32_t range_start;
  bool begun, ended;
  uint8_t size;
  char line[40]; // its start, in lower case
} deck_http;

// Returns true at the head's last byte.
bool deck_http_feed(deck_http *reply, uint8_t byte);

#endif
