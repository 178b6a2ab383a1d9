// The built-in LED blinks while an agent needs you or has failed, and is lit while one works and none has unseen work.
// Without deckd it gives a short flash every two seconds.
#include <DeckLink.h>

// Give each board an id of its own.
const deck_board board = {"uno-led-1", "status-led", "1.0.0", 0, 0, DECK_NO_INPUT, DECK_FIELDS_TILE};
DeckSerial deck;
deck_foremost foremost;

bool lit() {
  if (deck.standing < DECK_VIEWING) return millis() % 2048 < 32;
  if (foremost.mood >= DECK_FAILED) return millis() % 256 < 128;
  return foremost.mood == DECK_BUSY;
}

void setup() {
  pinMode(LED_BUILTIN, OUTPUT);
  deck.begin(board);
}

void loop() {
  deck_agent agent;
  for (deck_frame frame; deck.receive(frame);) {
    deck_foremost_take(&foremost, &deck, &frame, &agent);
    deck_link_decline(&deck, &frame);
  }
  digitalWrite(LED_BUILTIN, lit());
  deck.rest();
}
