package devices_test

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"deckd/bench/lab"
	"deckd/config/need"
)

// avrUntouched is what the simulator fills the RAM with.
const avrUntouched = 0xA5

// avrMake builds targets of firmware/Makefile in a folder.
func avrMake(l *lab.Lab, out string, targets ...string) {
	l.T.Helper()
	args := []string{"-s", "-C", filepath.Join(lab.Root(), "firmware"), "OUT=" + out}
	for _, target := range targets {
		args = append(args, filepath.Join(out, target))
	}
	if output, err := exec.CommandContext(l.T.Context(), need.Program(l.T, "make"), args...).CombinedOutput(); err != nil {
		l.T.Fatalf("make: %v\n%s", err, output)
	}
}

// avrUno is a sketch that runs in avrsim/uno.c. Its fields are as the latest command left them.
type avrUno struct {
	l        *lab.Lab
	elf      string
	port     string
	commands io.Writer
	replies  *bufio.Reader
	glyphs   map[[8]byte]rune
	portrait bool
	led      int
	pixels   []byte
	memory   []byte
}

func avrStart(l *lab.Lab, out, sketch string) *avrUno {
	l.T.Helper()
	u := &avrUno{l: l, elf: filepath.Join(out, sketch+".elf"), glyphs: avrGlyphs(l)}
	command := exec.CommandContext(l.T.Context(), filepath.Join(out, "uno-sim"), u.elf)
	commands, err := command.StdinPipe()
	l.Must(err)
	replies, err := command.StdoutPipe()
	l.Must(err)
	l.Must(command.Start())
	l.T.Cleanup(func() { _ = command.Wait() }) // The context has killed it.
	u.commands, u.replies = commands, bufio.NewReader(replies)
	_, err = fmt.Fscanln(u.replies, &u.port)
	l.Must(err)
	return u
}

func (u *avrUno) do(command string) {
	u.l.T.Helper()
	_, err := fmt.Fprintln(u.commands, command)
	u.l.Must(err)
	_, err = fmt.Fscanf(u.replies, "%d %x %x\n", &u.led, &u.pixels, &u.memory)
	u.l.Must(err)
}

func avrGlyphs(l *lab.Lab) map[[8]byte]rune {
	glyphs, letter := map[[8]byte]rune{}, ' '
	source := l.Read(filepath.Join(lab.Root(), "firmware", "DeckLink", "src", "deck_font.c"))
	for _, match := range regexp.MustCompile(`\{([\d, ]+)\}, //`).FindAllStringSubmatch(source, -1) {
		var plain, inverse [8]byte
		for y, text := range strings.Split(match[1], ", ") {
			row, err := strconv.ParseUint(text, 10, 8)
			l.Must(err)
			plain[y] = byte(row)
		}
		for y, row := range plain {
			inverse[y] = row ^ 0x3F
		}
		glyphs[plain], glyphs[inverse] = letter, letter
		letter++
	}
	return glyphs
}

// picture is the display's memory as a person sees it.
func (u *avrUno) picture() *image.Gray {
	picture := image.NewGray(image.Rect(0, 0, 128, 64))
	if u.portrait {
		picture = image.NewGray(image.Rect(0, 0, 64, 128))
	}
	for y := range 64 {
		for x := range 128 {
			shade := color.Gray{Y: u.pixels[y/8*128+x] >> (y % 8) & 1 * 255}
			if u.portrait {
				picture.SetGray(63-y, x, shade)
			} else {
				picture.SetGray(x, y, shade)
			}
		}
	}
	return picture
}

// text reads the picture's rows as one line.
func (u *avrUno) text() string {
	picture := u.picture()
	var text []rune
	for top := 0; top < picture.Rect.Dy(); top += 8 {
		for left := 0; left+6 <= picture.Rect.Dx(); left += 6 {
			var cell [8]byte
			for i := range 8 * 6 {
				cell[i/6] = cell[i/6]<<1 | picture.GrayAt(left+i%6, top+i/6).Y&1
			}
			text = append(text, u.glyphs[cell])
		}
	}
	return string(text)
}

// await waits until the screen holds some texts, and saves it in the folder that AVR_PICTURES names.
func (u *avrUno) await(name string, texts ...string) {
	u.l.T.Helper()
	u.l.Eventually(func() error {
		u.do("wait 20")
		for _, text := range texts {
			if !strings.Contains(u.text(), text) {
				return fmt.Errorf("the screen lacks %q: %q", text, u.text())
			}
		}
		return nil
	})
	if dir := os.Getenv("AVR_PICTURES"); dir != "" {
		u.do("wait 200")
		var file bytes.Buffer
		u.l.Must(png.Encode(&file, u.picture()))
		u.l.Write(filepath.Join(dir, name+".png"), file.String())
	}
}

// awaitLED waits until the LED is lit for a share of the time, in tenths.
func (u *avrUno) awaitLED(least, most int) {
	u.l.T.Helper()
	u.l.Eventually(func() error {
		lit := 0
		for range 10 {
			u.do("wait 26")
			lit += u.led
		}
		return lab.Unless(least <= lit && lit <= most, "the LED was lit %d times of 10, want %d to %d", lit, least, most)
	})
}

func (u *avrUno) address(symbol string) uint64 {
	symbols, err := exec.CommandContext(u.l.T.Context(), "avr-nm", u.elf).Output()
	u.l.Must(err)
	match := regexp.MustCompile(`(?m)^0080(\w{4}) \w ` + symbol + `$`).FindSubmatch(symbols)
	if match == nil {
		u.l.T.Fatalf("%s has no symbol %s", u.elf, symbol)
	}
	address, err := strconv.ParseUint(string(match[1]), 16, 16)
	u.l.Must(err)
	return address
}

// wantSound checks that the receive buffer has never overflowed, and that the stack has stayed clear of the variables.
func (u *avrUno) wantSound() {
	u.l.T.Helper()
	u.do("wait 0")
	spare := slices.IndexFunc(u.memory[u.address("__bss_end"):], func(b byte) bool { return b != avrUntouched })
	damaged := binary.LittleEndian.Uint16(u.memory[u.address("deck"):])
	u.l.T.Logf("%s: %d bytes of RAM were never used", filepath.Base(u.elf), spare)
	if damaged > 0 || spare < 128 {
		u.l.T.Errorf("%s got %d damaged frames, and has %d bytes to spare", filepath.Base(u.elf), damaged, spare)
	}
}
