#include "deck_http.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool number_after(const char *line, const char *prefix, uint32_t *number) {
  size_t size = strlen(prefix);
  if (strncmp(line, prefix, size) != 0) return false;
  *number = (uint32_t)strtoul(line + size, NULL, 10);
  return true;
}

bool deck_http_feed(deck_http *reply, uint8_t byte) {
  if (byte != '\n') {
    if (byte != '\r' && reply->size < sizeof reply->line - 1) reply->line[reply->size++] = (char)tolower(byte);
    return false;
  }
  reply->line[reply->size] = '\0';
  uint32_t status;
  if (!reply->begun && number_after(reply->line, "http/1.1 ", &status) && status < 1000) reply->status = (uint16_t)status;
  number_after(reply->line, "content-range: bytes ", &reply->range_start);
  reply->begun = true;
  reply->ended = reply->size == 0;
  reply->size = 0;
  return reply->ended;
}
