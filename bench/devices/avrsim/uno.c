// An Uno in simavr, with an SSD1306 on I2C, an encoder on pins 2 to 4 and its serial port on a pty.
// It prints the pty's name, then obeys lines from its input, and answers each with what there is to see:
//
//   wait MS    let simulated time pass
//   press      press and release the button
//   turn N     turn the knob; a negative N turns it left
#define _GNU_SOURCE
#include <fcntl.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

#include <sim_avr.h>

#include <avr_ioport.h>
#include <avr_uart.h>
#include <sim_elf.h>
#include <ssd1306_virt.h>

enum { HZ = 16000000, STEP_MS = 2, RAM_START = 0x100, UNTOUCHED = 0xA5, PIN_A = 2, PIN_B, PIN_BUTTON };

static avr_t *avr;
static ssd1306_t display;
static int port, led, uart_full;
static uint8_t levels = 0xFF;

static void on_byte(avr_irq_t *irq, uint32_t byte, void *unused) { (void)!write(port, &(uint8_t){byte}, 1); }
static void on_level(avr_irq_t *irq, uint32_t level, void *variable) { *(int *)variable = level & 1; }
static void on_room(avr_irq_t *irq, uint32_t value, void *full) { uart_full = full != NULL; }
static void skip_sleep(avr_t *avr, avr_cycle_count_t cycles) {}

static void log_errors(avr_t *avr, const int level, const char *format, va_list arguments) {
  if (level <= LOG_ERROR) vfprintf(stderr, format, arguments);
}

static avr_irq_t *uart(int irq) { return avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), irq); }

static void set_pin(int pin, int high) {
  levels = (levels & ~(1 << pin)) | high << pin;
  // Without this, the next write to the port would let the pull-ups win.
  avr_ioctl(avr, AVR_IOCTL_IOPORT_SET_EXTERNAL('D'), &(avr_ioport_external_t){.name = 'D', .mask = 7 << PIN_A, .value = levels});
  avr_raise_irq(avr_io_getirq(avr, AVR_IOCTL_IOPORT_GETIRQ('D'), pin), high);
}

// Simulated time is never faster than real time, and never hurries to catch up.
static void run(int ms) {
  for (; ms > 0; ms -= STEP_MS) {
    struct timespec due;
    clock_gettime(CLOCK_MONOTONIC, &due);
    due.tv_nsec += STEP_MS * 1000000;
    due.tv_sec += due.tv_nsec / 1000000000;
    due.tv_nsec %= 1000000000;
    // The UART's queue outlasts a step, so the board gets its bytes back to back.
    for (uint8_t byte; !uart_full && read(port, &byte, 1) == 1;) avr_raise_irq(uart(UART_IRQ_INPUT), byte);
    for (avr_cycle_count_t end = avr->cycle + STEP_MS * (HZ / 1000); avr->cycle < end;) {
      int state = avr_run(avr);
      if (state == cpu_Done || state == cpu_Crashed) exit(1);
    }
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
  }
}

static void print_hex(const uint8_t *bytes, size_t size) {
  putchar(' ');
  while (size-- > 0) printf("%02x", *bytes++);
}

static void obey(const char *line) {
  int count;
  if (sscanf(line, "wait %d", &count) == 1) {
    run(count);
  } else if (sscanf(line, "turn %d", &count) == 1) {
    for (int edge = 0; edge < 4 * abs(count); edge++) {
      set_pin(edge % 2 == (count < 0) ? PIN_A : PIN_B, edge % 4 >= 2);
      run(STEP_MS);
    }
  } else if (strcmp(line, "press\n") == 0) {
    for (int edge = 0; edge < 4; edge++) { // The contact bounces once.
      set_pin(PIN_BUTTON, edge % 2);
      run(edge < 2 ? STEP_MS : 60);
    }
  } else {
    exit(2);
  }
  printf("%d", led);
  print_hex(&display.vram[0][0], sizeof display.vram);
  print_hex(avr->data, avr->ramend + 1);
  putchar('\n');
}

static void open_port(void) {
  struct termios raw;
  port = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK);
  if (port < 0 || grantpt(port) || unlockpt(port) || tcgetattr(port, &raw)) exit(1);
  cfmakeraw(&raw);
  tcsetattr(port, TCSANOW, &raw);
  uint32_t no_flags = 0; // neither an echo to our output, nor pauses of simavr's own
  avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &no_flags);
  avr_irq_register_notify(uart(UART_IRQ_OUTPUT), on_byte, NULL);
  avr_irq_register_notify(uart(UART_IRQ_OUT_XON), on_room, NULL);
  avr_irq_register_notify(uart(UART_IRQ_OUT_XOFF), on_room, &uart_full);
}

int main(int argc, char **argv) {
  int replies = dup(STDOUT_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO); // simavr chats as it starts.
  avr_global_logger_set(log_errors);
  static elf_firmware_t firmware;
  if (argc != 2 || elf_read_firmware(argv[1], &firmware) != 0) return 2;
  avr = avr_make_mcu_by_name("atmega328p");
  avr_init(avr);
  firmware.frequency = HZ;
  avr_load_firmware(avr, &firmware);
  avr->sleep = skip_sleep;
  memset(avr->data + RAM_START, UNTOUCHED, avr->ramend + 1 - RAM_START); // to show how far the stack has reached

  ssd1306_init(avr, &display, 128, 64);
  ssd1306_connect_twi(&display, &(ssd1306_wiring_t){.reset = {'B', 0}});
  avr_irq_register_notify(avr_io_getirq(avr, AVR_IOCTL_IOPORT_GETIRQ('B'), 5), on_level, &led);
  for (int pin = PIN_A; pin <= PIN_BUTTON; pin++) set_pin(pin, 1);
  open_port();
  fflush(stdout);
  dup2(replies, STDOUT_FILENO);
  puts(ptsname(port));

  for (char line[64]; fflush(stdout) == 0; obey(line)) {
    while (poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, 0) == 0) run(STEP_MS);
    if (!fgets(line, sizeof line, stdin)) break;
  }
  return 0;
}
