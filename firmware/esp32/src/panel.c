#include "board.h"
#include "deck_ssd1306.h"
#include "driver/gpio.h"
#include "driver/i2c_master.h"

enum { BOUNCE_MS = 30, I2C_PATIENCE_MS = 20 };

typedef struct {
  int pin;
  uint32_t down_at;
  bool released;
} button;

static i2c_master_dev_handle_t display;
static button left = {.pin = PIN_LEFT}, right = {.pin = PIN_RIGHT}, confirm = {.pin = PIN_SEND};

void panel_start(void) {
  i2c_master_bus_config_t wires = {.i2c_port = I2C_NUM_0, .sda_io_num = (gpio_num_t)PIN_SDA, .scl_io_num = (gpio_num_t)PIN_SCL,
                                   .clk_source = I2C_CLK_SRC_DEFAULT, .glitch_ignore_cnt = 7, .flags.enable_internal_pullup = true};
  i2c_device_config_t device = {.dev_addr_length = I2C_ADDR_BIT_LEN_7, .device_address = DECK_SSD1306_ADDRESS, .scl_speed_hz = 400000};
  gpio_config_t buttons = {.pin_bit_mask = 1ULL << PIN_LEFT | 1ULL << PIN_RIGHT | 1ULL << PIN_SEND, .mode = GPIO_MODE_INPUT,
                           .pull_up_en = GPIO_PULLUP_ENABLE};
  i2c_master_bus_handle_t bus;
  ESP_ERROR_CHECK(i2c_new_master_bus(&wires, &bus));
  ESP_ERROR_CHECK(i2c_master_bus_add_device(bus, &device, &display));
  ESP_ERROR_CHECK(gpio_config(&buttons));
}

static bool show(const uint8_t *bytes, size_t size) { return i2c_master_transmit(display, bytes, size, I2C_PATIENCE_MS) == ESP_OK; }

// True only as the button goes down, so one that is held answers nothing that comes later.
static bool pressed(button *b, uint32_t now) {
  if (gpio_get_level((gpio_num_t)b->pin)) {
    b->released |= now - b->down_at > BOUNCE_MS;
    return false;
  }
  bool fresh = b->released;
  b->released = false;
  b->down_at = now;
  return fresh;
}

void panel_poll(deck_screen *screen, deck_link *link, uint32_t now) {
  static bool started;
  uint8_t page, x, slice[1 + DECK_SLICE] = {DECK_SSD1306_DATA};
  if (deck_screen_slice(screen, link, now, &page, &x, slice + 1)) {
    const uint8_t start[] = DECK_SSD1306_START, move[] = DECK_SSD1306_MOVE(page, x);
    started = (started || show(start, sizeof start)) && show(move, sizeof move) && show(slice, sizeof slice);
    if (!started) deck_screen_lost(screen);
  }
  deck_screen_turn(screen, (int8_t)(pressed(&right, now) - pressed(&left, now)));
  if (pressed(&confirm, now)) deck_screen_press(screen, link, now);
}
