// A board on the host, with deckd's side played by the test.
#ifndef RIG_H
#define RIG_H

#include <string.h>

#include "deck_improv.h"
#include "deck_screen.h"
#include "deck_update.h"

#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))
#define TEXT(literal) ((deck_bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

void fail(const char *file, int line, const char *condition);
uint32_t below(uint32_t bound);
// Returns a heap copy of exactly this size, so that the sanitizer sees a read past its end.
uint8_t *exactly(const uint8_t *bytes, size_t size);
void mutate(uint8_t *bytes, size_t *size);

extern deck_board board;
extern deck_link link;
extern deck_screen screen;
extern uint32_t now;
extern uint8_t out[1 << 16]; // what the board has written
extern size_t out_size;

void write_out(const uint8_t *bytes, size_t size);
void boot(uint8_t orientation);
void deliver(uint32_t seq, uint32_t kind, const deck_writer *body);
void welcome(uint32_t scope);
void pass_time(uint32_t ms);
// Counts the frames of a kind that the board has written since the last call, and gives the last of them.
int sent(uint32_t kind, deck_frame *last);

void test_wire(void), test_link(void), test_screen(void), test_update(void), test_wifi(void);
void random_wire(void), random_fleet(void), random_frames(void), random_update(void), random_wifi(void);

#endif
