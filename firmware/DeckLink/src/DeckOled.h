// A deck_screen on an SSD1306, with its orientation kept in the EEPROM.
#ifndef DECKOLED_H
#define DECKOLED_H

#include <EEPROM.h>
#include <Wire.h>

#include "DeckLink.h"
#include "deck_ssd1306.h"

class DeckOled : public deck_screen {
 public:
  // Call it before DeckSerial::begin, which tells deckd the screen's size.
  void begin(deck_board &self) {
    board = &self;
    orientation = EEPROM.read(orientationAt);
    deck_screen_init(this, board, orientation);
    Wire.begin();
    Wire.setClock(400000);
  }

  // Takes the frames that have come, then draws one slice: the whole screen would take too long for the receive buffer.
  void update(DeckSerial &link) {
    for (deck_frame frame; link.receive(frame);) take(link, frame);
    uint8_t page, x, slice[1 + DECK_SLICE] = {DECK_SSD1306_DATA};
    if (link.busy() || !deck_screen_slice(this, &link, millis(), &page, &x, slice + 1)) return;
    const uint8_t start[] = DECK_SSD1306_START, move[] = DECK_SSD1306_MOVE(page, x);
    started = (started || send(start, sizeof start)) && send(move, sizeof move) && send(slice, sizeof slice);
    if (!started) deck_screen_lost(this);
  }

 private:
  static const int orientationAt = 0;
  deck_board *board;
  uint8_t orientation;
  bool started;

  void take(DeckSerial &link, const deck_frame &frame) {
    if (frame.kind != DECK_SCREEN_CONFIG) {
      deck_screen_take(this, &link, &frame);
      deck_link_decline(&link, &frame);
    } else if (deck_screen_orient(&link, &frame, &orientation)) {
      EEPROM.update(orientationAt, orientation);
      deck_screen_init(this, board, orientation);
      deck_link_greet(&link, millis());
    }
  }

  static bool send(const uint8_t *bytes, size_t size) {
    Wire.beginTransmission(DECK_SSD1306_ADDRESS);
    Wire.write(bytes, size);
    return Wire.endTransmission() == 0;
  }
};

#endif
