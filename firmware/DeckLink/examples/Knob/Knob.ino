// Answers requests: turn to choose, press to send. An SSD1306 has SDA on A4 and SCL on A5.
// A rotary encoder has A on pin 2, B on pin 3 and its button on pin 4, each switching to ground.
#include <DeckOled.h>

const uint8_t pinA = 2, pinB = 3, pinButton = 4;
const uint8_t bounceMs = 30;

// Give each board an id of its own: deckd binds its admission to it.
deck_board board = {"uno-knob-1", "oled-knob", "1.0.0", 0, 0, DECK_ENCODER, DECK_FIELDS_TILE | DECK_FIELDS_PROMPT};
DeckSerial deck;
DeckOled screen;
volatile int8_t steps;

// A step counts when the knob is back in a detent, so the bounces of a contact cancel out.
void onEdge() {
  static uint8_t before = 0;
  static int8_t quarters = 0;
  bool a = !digitalRead(pinA), b = !digitalRead(pinB);
  uint8_t phase = b << 1 | (a ^ b), moved = (phase - before) & 3;
  before = phase;
  quarters += (moved == 1) - (moved == 3);
  if (phase == 0) {
    steps += (quarters >= 2) - (quarters <= -2);
    quarters = 0;
  }
}

// True only as the button goes down, so one that is held answers nothing that comes later.
bool pressed() {
  static uint32_t downAt = 0;
  static bool released = false;
  if (digitalRead(pinButton)) {
    released |= millis() - downAt > bounceMs;
    return false;
  }
  bool fresh = released;
  released = false;
  downAt = millis();
  return fresh;
}

void setup() {
  pinMode(pinA, INPUT_PULLUP);
  pinMode(pinB, INPUT_PULLUP);
  pinMode(pinButton, INPUT_PULLUP);
  attachInterrupt(digitalPinToInterrupt(pinA), onEdge, CHANGE);
  attachInterrupt(digitalPinToInterrupt(pinB), onEdge, CHANGE);
  screen.begin(board);
  deck.begin(board);
}

void loop() {
  screen.update(deck);
  noInterrupts();
  int8_t turned = steps;
  steps = 0;
  interrupts();
  deck_screen_turn(&screen, turned);
  if (pressed()) deck_screen_press(&screen, &deck, millis());
  if (screen.slices_due == 0) deck.rest();
}
