#include <stdio.h>

#include "rig.h"

enum { RUNNING = 2, WAITING, IDLE, ERRORED, SETTLED = DECK_SLICES + 1 + DECK_SETTLE_MS };

static void put_agent(deck_writer *changed, const char *id, uint32_t status, const char *prompt_id, const char *detail, const char *label) {
  DECK_WRITER(prompt, 400);
  deck_put_text(&prompt, 1, prompt_id);
  deck_put_text(&prompt, 3, "Bash");
  deck_put_text(&prompt, 4, detail);
  for (int i = 0; i < 2; i++) {
    DECK_WRITER(option, 100);
    deck_put_text(&option, 1, i ? "2" : "1");
    deck_put_text(&option, 2, i ? "Deny" : label);
    deck_put_bytes(&prompt, 6, option.at, option.size);
  }
  DECK_WRITER(agent, 450);
  deck_put_text(&agent, 1, id);
  deck_put_text(&agent, 3, "a title that is longer than the screen");
  deck_put_number(&agent, 6, status);
  if (status == WAITING) deck_put_bytes(&agent, 16, prompt.at, prompt.size);
  deck_put_bytes(changed, 1, agent.at, agent.size);
}

static void change(const char *id, uint32_t status, const char *prompt_id, const char *detail, const char *label) {
  DECK_WRITER(changed, 460);
  put_agent(&changed, id, status, prompt_id, detail, label);
  deliver(0, DECK_AGENT_CHANGED, &changed);
}

static void mark(uint32_t kind) {
  DECK_WRITER(nothing, 1);
  deliver(0, kind, &nothing);
}

static void open_board(uint8_t orientation, uint32_t scope) {
  boot(orientation);
  welcome(scope);
  mark(DECK_SNAPSHOT_BEGIN);
  mark(DECK_SNAPSHOT_END);
  out_size = 0;
}

// Presses, and compares the answer with "agent prompt key", or with "" for none.
static bool press_gives(const char *want) {
  char got[64] = "", part[3][20];
  deck_frame frame;
  deck_screen_press(&screen, &link, now);
  if (sent(DECK_ANSWER, &frame) > 0) {
    for (uint32_t i = 0; i < 3; i++) deck_copy(part[i], sizeof part[i], deck_get(frame.body, i + 1));
    snprintf(got, sizeof got, "%s %s %s", part[0], part[1], part[2]);
  }
  return strcmp(got, want) == 0;
}

static bool approvable(uint8_t orientation, const char *detail, const char *label) {
  open_board(orientation, 2);
  change("a", WAITING, "p", detail, label);
  deck_screen_turn(&screen, -3);
  pass_time(SETTLED);
  bool offered = screen.choice_count == 2;
  CHECK(press_gives(offered ? "a p 1" : "a p 2"));
  return offered;
}

static const char *filler(size_t size) {
  static char text[200];
  memset(text, 'x', size);
  text[size] = '\0';
  return text;
}

static void test_presses(void) {
  open_board(DECK_AUTO, 2);
  change("a", WAITING, "p1", "ls", "Allow");
  now += 5000; // Time alone is not enough: the prompt was never drawn.
  CHECK(press_gives(""));
  pass_time(SETTLED - 1);
  CHECK(press_gives(""));
  pass_time(1);
  change("b", WAITING, "p9", "rm x", "Allow"); // Another agent does not take the screen,
  change("a", WAITING, "p1", "ls", "Allow");   // and a repeat costs no press.
  CHECK(press_gives("a p1 1"));
  pass_time(SETTLED);
  CHECK(press_gives("")); // once only

  const char *changes[][2] = {{"p2", "ls"}, {"p2", "rm x"}};
  for (int i = 0; i < 2; i++) {
    pass_time(SETTLED);
    change("a", WAITING, changes[i][0], changes[i][1], "Allow");
    pass_time(SETTLED - 1);
    CHECK(press_gives(""));
  }
  pass_time(1);
  deck_screen_turn(&screen, 5);
  CHECK(press_gives("")); // The choice is not drawn yet.
  pass_time(DECK_SLICES);
  deck_screen_lost(&screen);
  pass_time(SETTLED - 1);
  CHECK(press_gives(""));
  pass_time(1);
  CHECK(press_gives("a p2 2"));

  DECK_WRITER(conflict, 4);
  deck_put_number(&conflict, 1, 409);
  deliver(link.seq, DECK_RESULT, &conflict);
  CHECK(memcmp(screen.cells + 7 * 21, "refused", 7) == 0);

  change("a", WAITING, "p3", "ls", "Allow");
  pass_time(DECK_SILENCE_MS);
  CHECK(press_gives("") && memcmp(screen.cells + 3 * 21, "offline", 7) == 0);

  open_board(DECK_AUTO, 1);
  change("a", WAITING, "p1", "ls", "Allow");
  pass_time(SETTLED);
  CHECK(press_gives(""));
}

void test_screen(void) {
  test_presses();
  CHECK(approvable(DECK_AUTO, filler(120), "Allow") && !approvable(DECK_AUTO, filler(121), "Allow"));
  CHECK(approvable(DECK_PORTRAIT, filler(134), "Allow") && !approvable(DECK_PORTRAIT, filler(135), "Allow"));
  CHECK(approvable(DECK_AUTO, "ls", filler(18)) && !approvable(DECK_AUTO, "ls", filler(19)));
  CHECK(approvable(DECK_AUTO, "1\n2\n3\n4\n5\n6", "Allow") && !approvable(DECK_AUTO, "1\n2\n3\n4\n5\n6\n7", "Allow"));
  CHECK(!approvable(DECK_AUTO, "clipped\xE2\x80\xA6", "Allow") && !approvable(DECK_AUTO, "ls\r", "Allow") && !approvable(DECK_AUTO, "\x7F", "Allow"));

  uint8_t orientation = DECK_AUTO;
  deck_frame result, portrait = {4, DECK_SCREEN_CONFIG, TEXT("\x08\x01")}, unknown = {5, DECK_SCREEN_CONFIG, TEXT("\x08\x03")};
  CHECK(deck_screen_orient(&link, &portrait, &orientation) && !deck_screen_orient(&link, &portrait, &orientation));
  CHECK(sent(DECK_RESULT, &result) == 2 && result.seq == 4 && deck_get_number(result.body, 1) == 204);
  CHECK(!deck_screen_orient(&link, &unknown, &orientation) && orientation == DECK_PORTRAIT);
  CHECK(sent(DECK_RESULT, &result) == 1 && deck_get_number(result.body, 1) == 400);
}

// However a fleet changes, one snapshot at most brings the board to an agent that none outranks.
void random_fleet(void) {
  static const deck_mood moods[] = {DECK_NOBODY, DECK_BUSY, DECK_BUSY, DECK_ASKING, DECK_RESTING, DECK_FAILED};
  uint32_t fleet[6] = {0}, size = 1 + below(6);
  open_board(DECK_AUTO, 2);
  for (int step = 0; step < 30; step++) {
    uint32_t i = below(size);
    char id[] = {(char)('a' + i), 0};
    if ((fleet[i] = below(6)) > 0) {
      change(id, fleet[i], "p", "ls", "Allow");
    } else {
      DECK_WRITER(removed, 8);
      deck_put_text(&removed, 1, id);
      deliver(0, DECK_AGENT_REMOVED, &removed);
    }
    if (below(3) == 0) continue;
    bool snapshot = link.stale;
    if (snapshot) mark(DECK_SNAPSHOT_BEGIN);
    deck_mood greatest = DECK_NOBODY;
    for (i = 0; i < size; i++) {
      id[0] = (char)('a' + i);
      if (snapshot && fleet[i] > 0) change(id, fleet[i], "p", "ls", "Allow");
      if (moods[fleet[i]] > greatest) greatest = moods[fleet[i]];
    }
    if (snapshot) mark(DECK_SNAPSHOT_END);
    CHECK(!link.stale && screen.foremost.mood == greatest);
    CHECK(greatest == DECK_NOBODY || moods[fleet[screen.foremost.id[0] - 'a']] == greatest);
  }
}

// Bad messages inside sound frames reach every reader.
void random_frames(void) {
  static const uint32_t kinds[] = {DECK_WELCOME, DECK_PING, DECK_AGENT_REMOVED, DECK_SNAPSHOT_BEGIN, DECK_SNAPSHOT_END, DECK_RESULT, DECK_FIRMWARE_OFFER};
  open_board((uint8_t)below(3), 2);
  for (int step = 0; step < 20; step++) {
    char detail[200];
    size_t size = below(sizeof detail);
    for (size_t i = 0; i < size; i++) detail[i] = below(20) ? 'x' : below(2) ? '\n' : (char)(1 + below(255));
    detail[size] = '\0';
    DECK_WRITER(body, 460);
    put_agent(&body, below(2) ? "a" : "eleven-long", below(2) ? WAITING : below(8), "fifteen-letters", detail, filler(below(24)));
    mutate(body.at, &body.size);
    deliver(below(4), below(4) ? DECK_AGENT_CHANGED : kinds[below(sizeof kinds / sizeof *kinds)], &body);
    deck_screen_turn(&screen, (int8_t)(below(256) - 128));
    pass_time(below(3));
    CHECK(!deck_screen_press(&screen, &link, now));
    for (int i = 0; i < screen.rows * screen.columns; i++) CHECK((uint8_t)screen.cells[i] >= ' ' && (uint8_t)screen.cells[i] <= 0x7F);
  }
}
