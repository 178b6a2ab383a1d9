#include "deck_wifi.h"

#include <string.h>

bool deck_network_read(deck_network *network, const deck_frame *frame) {
  memset(network, 0, sizeof *network);
  if (deck_get_number(frame->body, 3)) return true;
  return deck_copy(network->ssid, sizeof network->ssid, deck_get(frame->body, 1)) && network->ssid[0] != '\0' &&
         deck_copy(network->password, sizeof network->password, deck_get(frame->body, 2));
}

void deck_net_report(deck_link *link, const deck_net_status *status) {
  DECK_WRITER(body, 96);
  deck_put_number(&body, 1, status->over_wifi ? 2 : 1);
  deck_put_number(&body, 2, status->wifi);
  deck_put_text(&body, 3, status->ssid);
  deck_put_text(&body, 4, status->ip);
  deck_put_negative(&body, 5, status->rssi);
  deck_put_number(&body, 6, status->has_cert);
  deck_link_send(link, 0, DECK_NET_STATUS, &body);
}

bool deck_pairing_due(const deck_pass *held, const deck_frame *welcome) {
  return deck_get_number(welcome->body, 6) && (held->cert_size == 0 || !deck_equal(deck_get(welcome->body, 7), held->serial));
}

void deck_pairing_request(deck_pairing *pairing, deck_link *link, const uint8_t *csr, size_t size) {
  memset(pairing, 0, sizeof *pairing);
  DECK_WRITER(request, DECK_CSR_ROOM + 3);
  deck_put_bytes(&request, 1, csr, size);
  pairing->seq = deck_link_request(link, DECK_CERT_REQUEST, &request);
}

static bool append(uint8_t *to, size_t room, uint16_t *size, deck_bytes part) {
  if (part.size > room - *size) return false;
  memcpy(to + *size, part.at, part.size);
  *size += (uint16_t)part.size;
  return true;
}

bool deck_pairing_take(deck_pairing *pairing, const deck_frame *frame) {
  if (pairing->seq == 0 || frame->seq != pairing->seq || (frame->kind != DECK_CERT_PART && frame->kind != DECK_CERT_ISSUED)) return false;
  deck_pass *pass = &pairing->pass;
  deck_bytes body = frame->body;
  bool fits = append(pass->cert, sizeof pass->cert, &pass->cert_size, deck_get(body, 1)) &&
              append(pass->ca, sizeof pass->ca, &pass->ca_size, deck_get(body, 2));
  if (fits && frame->kind == DECK_CERT_PART) return false;
  pairing->seq = 0;
  uint32_t port = deck_get_number(body, 4);
  pass->port = port <= UINT16_MAX ? (uint16_t)port : 0;
  fits &= deck_copy(pass->serial, sizeof pass->serial, deck_get(body, 7));
  deck_field field;
  while (pass->host_count < DECK_HOSTS && deck_next(&body, &field)) {
    if (field.id == 3 && deck_copy(pass->hosts[pass->host_count], sizeof pass->hosts[0], field.bytes)) pass->host_count++;
  }
  return fits && pass->cert_size > 0 && pass->ca_size > 0 && pass->port > 0 && pass->host_count > 0;
}
