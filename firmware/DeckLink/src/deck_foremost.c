#include "deck_foremost.h"

enum { STARTING = 1, RUNNING, WAITING, IDLE, ERRORED };

static void read_agent(deck_bytes message, deck_agent *agent) {
  uint32_t status = 0;
  bool unseen = false;
  deck_field field;
  while (deck_next(&message, &field)) {
    switch (field.id) {
      case 1: agent->id = field.bytes; break;
      case 3: agent->title = field.bytes; break;
      case 6: status = field.number; break;
      case 9: agent->folder = field.bytes; break;
      case 14: agent->activity = deck_get(field.bytes, 1); break;
      case 16: agent->prompt = field.bytes; break;
      case 26: unseen = field.number != 0; break;
      default: break;
    }
  }
  switch (status) {
    case STARTING:
    case RUNNING: agent->mood = DECK_BUSY; break;
    case WAITING: agent->mood = deck_get(agent->prompt, 6).size > 0 ? DECK_ASKING : DECK_NEEDY; break;
    case ERRORED: agent->mood = DECK_FAILED; break;
    default: agent->mood = unseen ? DECK_FINISHED : DECK_RESTING; break;
  }
}

static void note_other(deck_foremost *foremost, deck_mood mood) {
  if (mood > foremost->others) foremost->others = mood;
}

bool deck_foremost_take(deck_foremost *foremost, deck_link *link, const deck_frame *frame, deck_agent *agent) {
  *agent = (deck_agent){.mood = DECK_NOBODY};
  switch (frame->kind) {
    case DECK_SNAPSHOT_BEGIN:
      foremost->others = DECK_NOBODY;
      foremost->listed = false;
      return false;
    case DECK_AGENT_CHANGED:
      read_agent(deck_get(frame->body, 1), agent);
      if (agent->id.size == 0 || agent->id.size >= sizeof foremost->id) return false;
      if (!deck_equal(agent->id, foremost->id)) {
        bool overtakes = agent->mood > foremost->mood;
        note_other(foremost, overtakes ? foremost->mood : agent->mood);
        if (!overtakes) return false;
      }
      break;
    case DECK_AGENT_REMOVED:
      if (!deck_equal(deck_get(frame->body, 1), foremost->id)) return false;
      break;
    case DECK_SNAPSHOT_END:
      if (foremost->listed) return false;
      break;
    case DECK_WELCOME: foremost->others = DECK_NOBODY; break;
    default: return false;
  }
  deck_copy(foremost->id, sizeof foremost->id, agent->id);
  foremost->mood = agent->mood;
  foremost->listed = true;
  if (foremost->mood < foremost->others) link->stale = true; // Nothing is kept of the others, so hear them again.
  return true;
}
