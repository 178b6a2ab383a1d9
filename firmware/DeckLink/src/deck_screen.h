// The foremost agent on 128 by 64 pixels, and the rules for answering its prompt there.
#ifndef DECK_SCREEN_H
#define DECK_SCREEN_H

#include "deck_foremost.h"

enum { DECK_SCREEN_WIDTH = 128, DECK_SCREEN_HEIGHT = 64, DECK_SLICE = 16, DECK_SLICES = 64 };
enum { DECK_CELLS = 168, DECK_CHOICES = 6, DECK_KEY_ROOM = 8, DECK_LABEL_ROOM = 19, DECK_PROMPT_ID_ROOM = 16 };
// A prompt takes a press only after it has been on the screen for this long.
enum { DECK_SETTLE_MS = 700 };
enum { DECK_AUTO, DECK_PORTRAIT, DECK_LANDSCAPE };

typedef struct {
  char key[DECK_KEY_ROOM], label[DECK_LABEL_ROOM];
} deck_choice;

typedef enum { DECK_UNDRAWN, DECK_DRAWN, DECK_SENT, DECK_TURNED_DOWN } deck_stage;

typedef struct {
  char cells[DECK_CELLS];
  uint8_t columns, rows;
  bool portrait, urgent;
  uint8_t next_slice, slices_due;
  uint8_t slices_unseen; // those still due since the prompt or the choice changed
  deck_standing standing;
  deck_foremost foremost;

  char prompt_id[DECK_PROMPT_ID_ROOM];
  uint16_t prompt_crc;
  deck_choice choices[DECK_CHOICES];
  uint8_t choice_count, chosen;
  deck_stage stage;
  uint32_t drawn_at, answer_seq;
} deck_screen;

// Lays the screen out, and tells the board its size. Greet deckd afterwards.
void deck_screen_init(deck_screen *screen, deck_board *board, uint8_t orientation);
// Give it every frame.
void deck_screen_take(deck_screen *screen, deck_link *link, const deck_frame *frame);
// Call it on every turn of the main loop. If it returns true, send the pixels to the display at once:
// they are DECK_SLICE columns of one 8-pixel page, top pixel in the lowest bit.
bool deck_screen_slice(deck_screen *screen, const deck_link *link, uint32_t now, uint8_t *page, uint8_t *x, uint8_t pixels[DECK_SLICE]);
// Call it when the display did not take a slice. No press counts until all of them have arrived.
void deck_screen_lost(deck_screen *screen);
void deck_screen_turn(deck_screen *screen, int8_t steps);
// Call it when the button goes down. It returns whether an answer was sent.
bool deck_screen_press(deck_screen *screen, deck_link *link, uint32_t now);
// Answers a DECK_SCREEN_CONFIG. It returns true if orientation has changed, and so needs saving and a new layout.
bool deck_screen_orient(deck_link *link, const deck_frame *frame, uint8_t *orientation);

#endif
