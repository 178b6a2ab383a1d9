#include <stdlib.h>

#include "rig.h"

#define CREDENTIALS "IMPROV\x01\x03\x08\x01\x06\x02" "ab" "\x02" "cd" "\x7E"

static deck_improv improv;
static deck_network network;
static deck_pairing pairing;

static bool tell(deck_bytes bytes) {
  bool join = false;
  out_size = 0;
  for (size_t i = 0; i < bytes.size; i++) join |= deck_improv_feed(&improv, bytes.at[i], &network);
  return join;
}

static bool wrote(deck_bytes want) { return out_size == want.size && memcmp(out, want.at, want.size) == 0; }

static bool issue(uint32_t kind, size_t cert, size_t ca, bool damaged) {
  static const uint8_t der[500] = {0x30};
  DECK_WRITER(body, 1200);
  deck_put_bytes(&body, 1, der, cert);
  deck_put_bytes(&body, 2, der, ca);
  for (int i = 0; i < 5; i++) deck_put_text(&body, 3, "deck.local");
  deck_put_number(&body, 4, 7422);
  deck_put_text(&body, 7, "c0de");
  if (damaged) mutate(body.at, &body.size);
  uint8_t *copy = exactly(body.at, body.size);
  bool complete = deck_pairing_take(&pairing, &(deck_frame){link.seq, kind, {copy, body.size}});
  free(copy);
  return complete;
}

void test_wifi(void) {
  boot(DECK_AUTO);
  improv = (deck_improv){.board = &board, .write = write_out, .state = DECK_IMPROV_READY};
  CHECK(!tell(TEXT("log IMIMPROV\x01\x03\x02\x02\x00\xE5\n")));
  CHECK(wrote(TEXT("IMPROV\x01\x02\x01\x00\xE1\n\0IMPROV\x01\x01\x01\x02\xE2\n\0")));
  CHECK(!tell(TEXT("IMPROV\x01\x03\x02\x02\x00\xE6")) && wrote(TEXT("IMPROV\x01\x02\x01\x01\xE2\n\0")));
  CHECK(tell(TEXT(CREDENTIALS)) && strcmp(network.ssid, "ab") == 0 && strcmp(network.password, "cd") == 0);
  out_size = 0;
  deck_improv_joined(&improv, true);
  CHECK(wrote(TEXT("IMPROV\x01\x01\x01\x04\xE4\n\0IMPROV\x01\x04\x02\x01\x00\xE5\n\0")));

  CHECK(deck_network_read(&network, &(deck_frame){1, DECK_WIFI_CONFIG, TEXT("\x0A\x01n\x12\x01p")}) && strcmp(network.password, "p") == 0);
  CHECK(deck_network_read(&network, &(deck_frame){1, DECK_WIFI_CONFIG, TEXT("\x18\x01")}) && network.ssid[0] == '\0');
  CHECK(!deck_network_read(&network, &(deck_frame){1, DECK_WIFI_CONFIG, TEXT("\x12\x01p")}));

  deck_frame frame, same = {1, DECK_WELCOME, TEXT("\x30\x01\x3A\x04" "c0de")}, other = {1, DECK_WELCOME, TEXT("\x30\x01")};
  out_size = 0;
  deck_net_report(&link, &(deck_net_status){true, true, DECK_WIFI_CONNECTED, "n", "192.0.2.7", -60});
  CHECK(sent(DECK_NET_STATUS, &frame) == 1 && deck_get_number(frame.body, 2) == 5 && deck_get_number(frame.body, 6) == 1);
  CHECK(!issue(DECK_CERT_ISSUED, 400, 400, false)); // Nobody asked.
  deck_pairing_request(&pairing, &link, out, DECK_CSR_ROOM);
  CHECK(sent(DECK_CERT_REQUEST, NULL) == 1);
  CHECK(!issue(DECK_CERT_PART, 400, 0, false) && !issue(DECK_CERT_PART, 30, 400, false) && issue(DECK_CERT_ISSUED, 0, 0, false));
  CHECK(pairing.pass.cert_size == 430 && pairing.pass.ca_size == 400 && pairing.pass.host_count == 4 && pairing.pass.port == 7422);
  CHECK(!deck_pairing_due(&pairing.pass, &same) && deck_pairing_due(&pairing.pass, &other));
  deck_pairing_request(&pairing, &link, out, 1);
  CHECK(!issue(DECK_CERT_PART, 500, 100, false) && !issue(DECK_CERT_PART, 301, 0, false) && !issue(DECK_CERT_ISSUED, 0, 0, false));
}

void random_wifi(void) {
  boot(DECK_AUTO);
  deck_pairing_request(&pairing, &link, out, 1);
  for (int i = 0; i < 6; i++) {
    issue(below(3) ? DECK_CERT_PART : DECK_CERT_ISSUED, below(500), below(500), true);
    CHECK(pairing.pass.cert_size <= sizeof pairing.pass.cert && pairing.pass.ca_size <= sizeof pairing.pass.ca);

    uint8_t packet[] = CREDENTIALS;
    size_t size = sizeof packet - 2;
    mutate(packet, &size);
    packet[size] = 0;
    for (size_t j = 0; j < size; j++) packet[size] += packet[j];
    if (tell((deck_bytes){packet, size + 1})) CHECK(network.ssid[0] != '\0' && strlen(network.ssid) < sizeof network.ssid);
  }
}
