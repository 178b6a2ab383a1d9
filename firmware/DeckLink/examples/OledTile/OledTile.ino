// Shows the agent that matters most on a 128 by 64 SSD1306: SDA on A4, SCL on A5.
#include <DeckOled.h>

// Give each board an id of its own.
deck_board board = {"uno-tile-1", "oled-tile", "1.0.0", 0, 0, DECK_NO_INPUT, DECK_FIELDS_TILE | DECK_FIELDS_PROMPT};
DeckSerial deck;
DeckOled screen;

void setup() {
  screen.begin(board);
  deck.begin(board);
}

void loop() {
  screen.update(deck);
  if (screen.slices_due == 0) deck.rest();
}
