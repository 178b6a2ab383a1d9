// Follows the one agent that matters most, in a few bytes however many there are.
#ifndef DECK_FOREMOST_H
#define DECK_FOREMOST_H

#include "deck_link.h"

// A greater mood matters more. DECK_ASKING is needy, with choices that a board can offer.
typedef enum { DECK_NOBODY, DECK_RESTING, DECK_BUSY, DECK_FINISHED, DECK_FAILED, DECK_NEEDY, DECK_ASKING } deck_mood;

enum { DECK_AGENT_ID_ROOM = 12 };

// Its bytes last as long as their frame.
typedef struct {
  deck_mood mood;
  deck_bytes id, title, folder, activity, prompt;
} deck_agent;

// Start from all zeros.
typedef struct {
  char id[DECK_AGENT_ID_ROOM];
  deck_mood mood;
  deck_mood others; // no other agent's mood is greater
  bool listed;      // in the latest snapshot
} deck_foremost;

// Give it every frame. It returns true, and fills in agent, when there is news of the foremost one.
bool deck_foremost_take(deck_foremost *foremost, deck_link *link, const deck_frame *frame, deck_agent *agent);

#endif
