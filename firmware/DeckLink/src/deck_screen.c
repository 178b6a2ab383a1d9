#include "deck_screen.h"

#include <string.h>

#include "deck_font.h"

// An AVR would copy every string into its 2 kB of RAM.
#ifdef __AVR__
#include <avr/pgmspace.h>
#define WORDS(text) PSTR(text)
#define LETTER(at) ((char)pgm_read_byte(at))
#else
#define WORDS(text) (text)
#define LETTER(at) (*(at))
#endif

enum { PROMPT_ID = 1, PROMPT_TITLE = 3, PROMPT_DETAIL = 4, PROMPT_CONTEXT = 5, PROMPT_OPTION = 6, LABEL_MARGIN = 3 };

// Writes into a run of cells, and remembers whether anything was left out.
typedef struct {
  char *at, *end;
  uint8_t columns;
  bool whole;
} pen;

static pen clear_rows(deck_screen *screen, uint8_t first, uint8_t count) {
  char *start = screen->cells + first * screen->columns;
  size_t size = (size_t)count * screen->columns;
  memset(start, ' ', size);
  screen->slices_due = DECK_SLICES;
  if (first + count > 1) screen->slices_unseen = DECK_SLICES; // A new title changes nothing that a press means.
  return (pen){start, start + size, screen->columns, true};
}

static void put(pen *p, char letter) {
  if (p->at < p->end) {
    *p->at++ = letter;
  } else {
    p->whole = false;
  }
}

static void end_line(pen *p) { p->at += (p->end - p->at) % p->columns; }

static void say(pen *p, const char *words) {
  for (char letter; (letter = LETTER(words)) != '\0'; words++) {
    if (letter == '\n') {
      end_line(p);
    } else {
      put(p, letter);
    }
  }
}

// deckd ends a clipped text with an ellipsis, which has no glyph here, so such a text is never whole.
static void quote(pen *p, deck_bytes text) {
  for (size_t i = 0; i < text.size && (p->whole || p->at < p->end); i++) {
    uint8_t byte = text.at[i];
    if (byte == '\n') { // It gets a mark, since a new command must not look like a wrapped one.
      put(p, DECK_NEWLINE_GLYPH);
      end_line(p);
    } else if (byte == '\t' || (byte >= ' ' && byte <= '~')) {
      put(p, byte == '\t' ? ' ' : (char)byte);
    } else {
      p->whole = false;
      if ((byte & 0xC0) != 0x80) put(p, '?');
    }
  }
}

static void forget_prompt(deck_screen *screen) {
  screen->prompt_id[0] = '\0';
  screen->choice_count = screen->chosen = 0;
  screen->stage = DECK_UNDRAWN;
}

static void show_notice(deck_screen *screen) {
  forget_prompt(screen);
  screen->urgent = false;
  pen head = clear_rows(screen, 0, screen->rows), body = clear_rows(screen, 3, screen->rows - 3);
  say(&head, WORDS("deckd"));
  say(&body, screen->standing == DECK_OFFLINE ? WORDS("offline") : screen->standing == DECK_PENDING ? WORDS("unadmitted") : WORDS("no agents"));
}

static void show_footer(deck_screen *screen) {
  pen footer = clear_rows(screen, screen->rows - 1, 1);
  if (screen->choice_count == 0) {
    say(&footer, WORDS("needs you"));
  } else if (screen->standing != DECK_ANSWERING) {
    say(&footer, WORDS("view only"));
  } else if (screen->stage >= DECK_SENT) {
    say(&footer, screen->stage == DECK_SENT ? WORDS("sent") : WORDS("refused"));
  } else {
    put(&footer, screen->chosen > 0 ? '<' : ' ');
    put(&footer, ' ');
    for (const char *letter = screen->choices[screen->chosen].label; *letter; letter++) put(&footer, *letter);
    footer.end[-1] = screen->chosen + 1 < screen->choice_count ? '>' : ' ';
  }
}

// Returns whether every label can be shown in full.
static bool read_choices(deck_screen *screen, deck_bytes prompt) {
  bool whole = true;
  deck_field field;
  while (deck_next(&prompt, &field)) {
    if (field.id != PROMPT_OPTION) continue;
    if (screen->choice_count == DECK_CHOICES) return false;
    deck_choice *choice = &screen->choices[screen->choice_count++];
    uint8_t room = screen->columns - LABEL_MARGIN;
    memset(choice->label, 0, sizeof choice->label);
    pen label = {choice->label, choice->label + room, room, true};
    quote(&label, deck_get(field.bytes, 2));
    whole &= deck_copy(choice->key, sizeof choice->key, deck_get(field.bytes, 1)) && label.whole;
  }
  return whole;
}

// Deck Link does not say what an option means, but deckd puts its denial last, under this label.
static void keep_only_denial(deck_screen *screen) {
  uint8_t count = screen->choice_count;
  screen->choice_count = 0;
  if (count > 0 && strcmp(screen->choices[count - 1].label, "Deny") == 0) screen->choices[screen->choice_count++] = screen->choices[count - 1];
}

static void show_prompt(deck_screen *screen, const deck_link *link, deck_bytes prompt) {
  forget_prompt(screen);
  pen body = clear_rows(screen, 1, screen->rows - 2);
  deck_bytes title = deck_get(prompt, PROMPT_TITLE), detail = deck_get(prompt, PROMPT_DETAIL);
  quote(&body, title);
  if (title.size > 0 && detail.size > 0) say(&body, WORDS(": "));
  quote(&body, detail);
  if (!read_choices(screen, prompt) || !body.whole || !deck_sound(prompt)) {
    keep_only_denial(screen);
    pen warning = clear_rows(screen, screen->rows - 2, 1);
    say(&warning, screen->portrait ? WORDS("[cut off]") : WORDS("[not shown in full]"));
  } else {
    end_line(&body);
    if (body.at < body.end) body.at += body.columns;
    quote(&body, deck_get(prompt, PROMPT_CONTEXT));
  }
  if (!deck_copy(screen->prompt_id, sizeof screen->prompt_id, deck_get(prompt, PROMPT_ID)) || link->board->input == DECK_NO_INPUT) screen->choice_count = 0;
  show_footer(screen);
}

static void show_status(deck_screen *screen, const deck_agent *agent) {
  forget_prompt(screen);
  clear_rows(screen, 1, screen->rows - 1);
  pen body = clear_rows(screen, 3, screen->rows - 4), footer = clear_rows(screen, screen->rows - 1, 1);
  switch (agent->mood) {
    case DECK_RESTING: say(&body, WORDS("idle")); break;
    case DECK_FINISHED: say(&body, WORDS("done")); break;
    case DECK_FAILED: say(&body, WORDS("error")); break;
    case DECK_BUSY:
      say(&body, WORDS("working\n"));
      quote(&body, agent->activity);
      break;
    default: say(&body, WORDS("needs you")); break;
  }
  quote(&footer, agent->folder);
}

void deck_screen_init(deck_screen *screen, deck_board *board, uint8_t orientation) {
  memset(screen, 0, sizeof *screen);
  screen->portrait = orientation == DECK_PORTRAIT;
  board->width = screen->portrait ? DECK_SCREEN_HEIGHT : DECK_SCREEN_WIDTH;
  board->height = screen->portrait ? DECK_SCREEN_WIDTH : DECK_SCREEN_HEIGHT;
  screen->columns = (uint8_t)(board->width / DECK_GLYPH_WIDTH);
  screen->rows = (uint8_t)(board->height / DECK_GLYPH_HEIGHT);
  show_notice(screen);
}

static void take_result(deck_screen *screen, const deck_frame *frame) {
  if (screen->stage != DECK_SENT || frame->seq != screen->answer_seq || deck_get_number(frame->body, 1) == DECK_DONE) return;
  screen->stage = DECK_TURNED_DOWN;
  show_footer(screen);
}

void deck_screen_take(deck_screen *screen, deck_link *link, const deck_frame *frame) {
  if (frame->kind == DECK_RESULT) take_result(screen, frame);
  char before[DECK_AGENT_ID_ROOM];
  memcpy(before, screen->foremost.id, sizeof before);
  deck_agent agent;
  if (!deck_foremost_take(&screen->foremost, link, frame, &agent)) return;
  screen->standing = link->standing;
  if (agent.mood == DECK_NOBODY || link->standing < DECK_VIEWING) {
    show_notice(screen);
    return;
  }
  screen->urgent = agent.mood >= DECK_NEEDY;
  pen head = clear_rows(screen, 0, 1);
  quote(&head, agent.title);
  if (head.at < head.end) head.at++;
  while (head.at < head.end) put(&head, '-');
  if (!screen->urgent || agent.prompt.size == 0) {
    show_status(screen, &agent);
    return;
  }
  uint16_t crc = deck_crc(0xFFFF, agent.prompt.at, agent.prompt.size);
  bool same = screen->prompt_id[0] != '\0' && crc == screen->prompt_crc && deck_equal(agent.id, before) &&
              deck_equal(deck_get(agent.prompt, PROMPT_ID), screen->prompt_id);
  screen->prompt_crc = crc;
  if (!same) show_prompt(screen, link, agent.prompt);
}

static uint8_t pixels_at(const deck_screen *screen, uint8_t page, uint8_t x) {
  // An AVR divides slowly, so this finds the first pixel's cell and steps from there.
  uint8_t across = screen->portrait ? (uint8_t)(DECK_SCREEN_HEIGHT - 1 - page * 8) : x;
  uint8_t column = across / DECK_GLYPH_WIDTH, glyph_x = across % DECK_GLYPH_WIDTH;
  uint8_t row = screen->portrait ? x / DECK_GLYPH_HEIGHT : page, glyph_y = screen->portrait ? x % DECK_GLYPH_HEIGHT : 0;
  const char *line = screen->cells + row * screen->columns;
  uint8_t pixels = 0;
  for (uint8_t bit = 1; bit != 0; bit = (uint8_t)(bit << 1)) {
    if (column < screen->columns && deck_glyph_pixel(line[column], glyph_x, glyph_y)) pixels |= bit;
    if (!screen->portrait) {
      glyph_y++;
    } else if (glyph_x-- == 0) {
      glyph_x = DECK_GLYPH_WIDTH - 1;
      column--;
    }
  }
  bool bar = screen->urgent && row == screen->rows - 1;
  return bar ? (uint8_t)~pixels : pixels;
}

bool deck_screen_slice(deck_screen *screen, const deck_link *link, uint32_t now, uint8_t *page, uint8_t *x, uint8_t pixels[DECK_SLICE]) {
  if (link->standing == DECK_OFFLINE && screen->standing != DECK_OFFLINE) {
    screen->standing = DECK_OFFLINE;
    show_notice(screen);
  }
  if (screen->slices_unseen == 0 && screen->stage == DECK_UNDRAWN) {
    screen->stage = DECK_DRAWN;
    screen->drawn_at = now;
  }
  if (screen->slices_due == 0) return false;
  // The sweep goes on from where it is, so that frequent changes starve no part of the screen.
  *page = screen->next_slice / (DECK_SCREEN_WIDTH / DECK_SLICE);
  *x = screen->next_slice % (DECK_SCREEN_WIDTH / DECK_SLICE) * DECK_SLICE;
  for (uint8_t i = 0; i < DECK_SLICE; i++) pixels[i] = pixels_at(screen, *page, *x + i);
  screen->next_slice = (screen->next_slice + 1) % DECK_SLICES;
  screen->slices_due--;
  if (screen->slices_unseen > 0) screen->slices_unseen--;
  return true;
}

void deck_screen_lost(deck_screen *screen) {
  screen->slices_due = screen->slices_unseen = DECK_SLICES;
  if (screen->stage == DECK_DRAWN) screen->stage = DECK_UNDRAWN;
}

void deck_screen_turn(deck_screen *screen, int8_t steps) {
  if (steps == 0 || screen->choice_count == 0) return;
  int chosen = screen->chosen + steps;
  screen->chosen = (uint8_t)(chosen < 0 ? 0 : chosen >= screen->choice_count ? screen->choice_count - 1 : chosen);
  if (screen->stage >= DECK_SENT) screen->stage = DECK_UNDRAWN; // An answer that was lost or refused can be given again.
  show_footer(screen);
}

bool deck_screen_press(deck_screen *screen, deck_link *link, uint32_t now) {
  if (link->standing != DECK_ANSWERING || screen->choice_count == 0 || screen->stage != DECK_DRAWN || screen->slices_unseen > 0 ||
      now - screen->drawn_at < DECK_SETTLE_MS) {
    return false;
  }
  DECK_WRITER(answer, DECK_AGENT_ID_ROOM + DECK_PROMPT_ID_ROOM + DECK_KEY_ROOM + 3);
  deck_put_text(&answer, 1, screen->foremost.id);
  deck_put_text(&answer, 2, screen->prompt_id);
  deck_put_text(&answer, 3, screen->choices[screen->chosen].key);
  screen->answer_seq = deck_link_request(link, DECK_ANSWER, &answer);
  screen->stage = DECK_SENT;
  show_footer(screen);
  return true;
}

bool deck_screen_orient(deck_link *link, const deck_frame *frame, uint8_t *orientation) {
  uint32_t wanted = deck_get_number(frame->body, 1);
  deck_link_reply(link, frame, wanted > DECK_LANDSCAPE ? DECK_BAD_REQUEST : DECK_DONE);
  if (wanted > DECK_LANDSCAPE || wanted == *orientation) return false;
  *orientation = (uint8_t)wanted;
  return true;
}
