// Printable ASCII, and a mark for a line's end, in cells of 6 by 8 pixels.
#ifndef DECK_FONT_H
#define DECK_FONT_H

#include <stdbool.h>
#include <stdint.h>

enum { DECK_GLYPH_WIDTH = 6, DECK_GLYPH_HEIGHT = 8, DECK_NEWLINE_GLYPH = 0x7F };

// The letter must be from ' ' to DECK_NEWLINE_GLYPH.
bool deck_glyph_pixel(char letter, uint8_t x, uint8_t y);

#endif
