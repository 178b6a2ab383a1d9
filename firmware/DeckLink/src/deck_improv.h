// A board's side of Improv, which brings it a Wi-Fi network over the serial line.
#ifndef DECK_IMPROV_H
#define DECK_IMPROV_H

#include "deck_wifi.h"

enum { DECK_IMPROV_READY = 2, DECK_IMPROV_JOINING, DECK_IMPROV_JOINED };

// Start from all zeros but for these three.
typedef struct {
  const deck_board *board;
  deck_write *write;
  uint8_t state;

  uint16_t size;
  uint8_t packet[9 + 255 + 1];
} deck_improv;

// Give it every byte from the serial line. When it returns true, join the network and call deck_improv_joined.
bool deck_improv_feed(deck_improv *improv, uint8_t byte, deck_network *network);
void deck_improv_joined(deck_improv *improv, bool joined);

#endif
