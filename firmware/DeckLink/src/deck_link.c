#include "deck_link.h"

#include "deck_update.h"

enum { PROTOCOL = 1, SCOPE_ACT = 2 };

void deck_link_init(deck_link *link, const deck_board *board, deck_write *write, uint8_t *buffer, size_t room) {
  *link = (deck_link){.board = board, .write = write, .decoder = {.buffer = buffer, .room = room}};
}

void deck_link_send(deck_link *link, uint32_t seq, uint32_t kind, const deck_writer *body) {
  if (!body->overflowed) deck_encode(link->write, &(deck_frame){seq, kind, {body->at, body->size}});
}

uint32_t deck_link_request(deck_link *link, uint32_t kind, const deck_writer *body) {
  deck_link_send(link, ++link->seq, kind, body);
  return link->seq;
}

void deck_link_reply(deck_link *link, const deck_frame *request, uint16_t code) {
  DECK_WRITER(result, 4);
  deck_put_number(&result, 1, code);
  deck_link_send(link, request->seq, DECK_RESULT, &result);
}

void deck_link_decline(deck_link *link, const deck_frame *frame) {
  if (frame->kind == DECK_WIFI_CONFIG || frame->kind == DECK_SCREEN_CONFIG) deck_link_reply(link, frame, DECK_UNSUPPORTED);
  if (frame->kind == DECK_FIRMWARE_OFFER) deck_update_report(link, DECK_REFUSED, 0, "no updater");
}

void deck_link_greet(deck_link *link, uint32_t now) {
  const deck_board *board = link->board;
  DECK_WRITER(display, 8);
  deck_put_number(&display, 1, board->width);
  deck_put_number(&display, 2, board->height);
  DECK_WRITER(hello, 120);
  deck_put_number(&hello, 1, PROTOCOL);
  deck_put_text(&hello, 2, board->id);
  deck_put_text(&hello, 3, board->type);
  deck_put_text(&hello, 4, board->firmware);
  if (display.size > 0) deck_put_bytes(&hello, 5, display.at, display.size);
  if (board->input != DECK_NO_INPUT) deck_put_bytes(&hello, 6, &board->input, 1);
  deck_put_number(&hello, 7, (uint32_t)link->decoder.room);

  const uint8_t end_of_boot_log = 0;
  link->write(&end_of_boot_log, 1);
  deck_link_request(link, DECK_HELLO, &hello);
  link->standing = DECK_OFFLINE;
  link->asked_at = now;
}

static void subscribe(deck_link *link, uint32_t now) {
  DECK_WRITER(subscription, 4);
  deck_put_number(&subscription, 3, link->board->fields);
  deck_link_request(link, DECK_SUBSCRIBE, &subscription);
  link->stale = true; // until the snapshot begins, since the request may be lost
  link->asked_at = now;
}

bool deck_link_feed(deck_link *link, uint8_t byte, uint32_t now, deck_frame *frame) {
  deck_decoded decoded = deck_decode(&link->decoder, byte, frame);
  if (decoded == DECK_DAMAGED) {
    link->damaged++;
    link->stale = true; // It may have been a change, which deckd does not repeat.
  }
  if (decoded != DECK_DECODED) return false;
  link->heard_at = now;
  switch (frame->kind) {
    case DECK_PING: deck_encode(link->write, &(deck_frame){frame->seq, DECK_PONG, frame->body}); break;
    case DECK_SNAPSHOT_BEGIN: link->stale = false; break;
    case DECK_WELCOME:
      link->standing = DECK_PENDING;
      if (deck_get_number(frame->body, 6)) {
        link->standing = deck_get_number(frame->body, 5) >= SCOPE_ACT ? DECK_ANSWERING : DECK_VIEWING;
        subscribe(link, now);
      }
      break;
    default: break;
  }
  return true;
}

void deck_link_tick(deck_link *link, uint32_t now) {
  if (link->standing == DECK_OFFLINE ? now - link->asked_at >= DECK_HELLO_EVERY_MS : now - link->heard_at >= DECK_SILENCE_MS) {
    deck_link_greet(link, now);
  } else if (link->standing >= DECK_VIEWING && link->stale && now - link->asked_at >= DECK_RESYNC_EVERY_MS) {
    subscribe(link, now);
  }
}
