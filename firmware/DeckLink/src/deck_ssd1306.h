// What to send to a 128 by 64 SSD1306 on I2C.
#ifndef DECK_SSD1306_H
#define DECK_SSD1306_H

enum { DECK_SSD1306_ADDRESS = 0x3C, DECK_SSD1306_COMMANDS = 0x00, DECK_SSD1306_DATA = 0x40 };

// Page addressing, charge pump on, the origin at the top left, display on.
#define DECK_SSD1306_START {DECK_SSD1306_COMMANDS, 0x20, 0x02, 0x8D, 0x14, 0xA1, 0xC8, 0xAF}
#define DECK_SSD1306_MOVE(page, x) {DECK_SSD1306_COMMANDS, (uint8_t)(0xB0 | (page)), (uint8_t)((x) & 0x0F), (uint8_t)(0x10 | (x) >> 4)}

#endif
