// The C core for an Arduino sketch, on its USB serial port.
#ifndef DECKLINK_H
#define DECKLINK_H

#include <Arduino.h>
#ifdef __AVR__
#include <avr/sleep.h>
#endif

extern "C" {
#include "deck_improv.h"
#include "deck_screen.h"
#include "deck_update.h"
}

class DeckSerial : public deck_link {
 public:
  void begin(const deck_board &self) {
    Serial.begin(115200);
    deck_link_init(this, &self, [](const uint8_t *bytes, size_t size) { Serial.write(bytes, size); }, buffer, sizeof buffer);
    deck_link_greet(this, millis());
  }

  // Call it until it returns false, at least every 5 ms: an Uno's receive buffer is full after 64 bytes.
  bool receive(deck_frame &frame) {
    for (int byte; (byte = Serial.read()) >= 0;) {
      byteAt = millis();
      if (deck_link_feed(this, byte, byteAt, &frame)) return true;
    }
    deck_link_tick(this, millis());
    return false;
  }

  // Put slow work off while this is true: together with a long frame's handling, it would overflow the receive buffer.
  bool busy() const { return decoder.size > 16 && millis() - byteAt < 5; }

  // Waits for a byte, a pin's interrupt or the next millisecond.
  void rest() {
#ifdef __AVR__
    if (Serial.available() == 0) sleep_mode();
#endif
  }

 private:
  uint8_t buffer[DECK_SMALLEST_FRAME];
  uint32_t byteAt;
};

#endif
