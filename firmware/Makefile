# Builds the examples for an Uno with Debian's packages, and the core's tests and a simulated Uno for this machine.
OUT ?= ../.cache/firmware
ARDUINO ?= /usr/share/arduino/hardware/arduino/avr
EXAMPLES := StatusLed OledTile Knob
CORE := $(wildcard DeckLink/src/*.c)
HEADERS := $(wildcard DeckLink/src/*.h)
WARNINGS := -Wall -Wextra -Werror

ARDUINO_DIRS := cores/arduino variants/standard libraries/Wire/src libraries/Wire/src/utility libraries/EEPROM/src
ARDUINO_PARTS := main abi hooks wiring wiring_digital WInterrupts HardwareSerial HardwareSerial0 Print Wire twi
# Debian 12's Arduino core does not compile without DECIMAL_DIG.
AVR := -mmcu=atmega328p -Os -ffunction-sections -fdata-sections -DF_CPU=16000000L -DARDUINO=10807 -DARDUINO_ARCH_AVR \
	-DDECIMAL_DIG=__DECIMAL_DIG__ -IDeckLink/src $(ARDUINO_DIRS:%=-I$(ARDUINO)/%)
AVR_CXX := avr-g++ $(AVR) -std=gnu++11 -fno-exceptions -fno-threadsafe-statics
vpath %.c DeckLink/src $(ARDUINO_DIRS:%=$(ARDUINO)/%)
vpath %.cpp $(ARDUINO_DIRS:%=$(ARDUINO)/%)
vpath %.ino $(EXAMPLES:%=DeckLink/examples/%)

.PHONY: examples test
.SECONDARY:

examples: $(EXAMPLES:%=$(OUT)/%.hex)

test: $(OUT)/core-test
	$< $(ROUNDS) $(SEED)

$(OUT):
	mkdir -p $@

$(OUT)/deck_%.o: deck_%.c $(HEADERS) | $(OUT)
	avr-gcc $(AVR) -std=c99 $(WARNINGS) -c $< -o $@

$(OUT)/%.o: %.c | $(OUT)
	avr-gcc $(AVR) -w -c $< -o $@

$(OUT)/%.o: %.cpp | $(OUT)
	$(AVR_CXX) -c $< -o $@

$(OUT)/uno.a: $(CORE:DeckLink/src/%.c=$(OUT)/%.o) $(ARDUINO_PARTS:%=$(OUT)/%.o)
	avr-ar rcs $@ $^

$(OUT)/%.elf: %.ino $(OUT)/uno.a $(HEADERS)
	$(AVR_CXX) -Wall -Wl,--gc-sections -x c++ $< -x none $(OUT)/uno.a -o $@

$(OUT)/%.hex: $(OUT)/%.elf
	avr-objcopy -O ihex -R .eeprom $< $@
	avr-size $<

$(OUT)/core-test: $(wildcard test/*) $(CORE) $(HEADERS) | $(OUT)
	$(CC) -std=c99 -pedantic $(WARNINGS) -g -fsanitize=address,undefined -fno-sanitize-recover=all -IDeckLink/src $(filter %.c,$^) -o $@

$(OUT)/uno-sim: ../bench/devices/avrsim/uno.c | $(OUT)
	$(CC) -Wall -isystem /usr/include/simavr -isystem /usr/include/simavr/parts $< -lsimavrparts -lsimavr -o $@
