package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"deckd/actors/deck"
)

const (
	pricesKey = "prices"
	maxRate   = 1e6
)

// readPrices checks the file's [[prices]]. They bypass koanf, which would take the dots in a model's id for levels.
func readPrices(value any) ([]deck.Price, error) {
	entries, isList := value.([]any)
	if value != nil && !isList {
		return nil, errors.New(`write each price under a line [[prices]], with model = "ID", input and output`)
	}
	type place struct {
		model, tier, from string
		above             int64
	}
	var prices []deck.Price
	given := map[place]int{}
	for i, entry := range entries {
		fields, _ := entry.(map[string]any) // Anything else lacks a model.
		price, err := readPrice(fields)
		at := place{price.Model, price.Tier, price.From, price.Above}
		if earlier := given[at]; err == nil && earlier > 0 {
			err = fmt.Errorf("it repeats price %d; remove one, or give it another tier, from or above", earlier)
		}
		if err != nil {
			return nil, priceError(i, price, err)
		}
		given[at], prices = i+1, append(prices, price)
	}
	for i, price := range prices {
		if given[place{price.Model, price.Tier, price.From, 0}] == 0 {
			return nil, priceError(i, price, errors.New("shorter prompts need a price too; add one with the same model, tier and from, and without above"))
		}
	}
	return prices, nil
}

func priceError(index int, price deck.Price, err error) error {
	if price.Model == "" {
		return under(strconv.Itoa(index), fmt.Errorf("price %d: %w", index+1, err))
	}
	return under(strconv.Itoa(index), fmt.Errorf("price %d, of %q: %w", index+1, price.Model, err))
}

func readPrice(fields map[string]any) (price deck.Price, err error) {
	if price.Model, _ = fields["model"].(string); price.Model == "" || price.Model != strings.TrimSpace(price.Model) {
		return price, errors.New(`it needs model = "ID", with the id as ` + "`deckctl usage --by model` shows it")
	}
	var input, output *float64
	rates := map[string]**float64{
		"input": &input, "output": &output, "cache_write": &price.CacheWrite, "cache_write_1h": &price.CacheWriteHour,
		"cache_read": &price.CacheRead, "web_search": &price.WebSearch,
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		switch value := fields[key]; key {
		case "model":
		case "tier":
			price.Tier, err = readTier(value)
		case "from":
			price.From = fmt.Sprint(value) // A string, or TOML's own date.
			if _, bad := time.Parse(time.DateOnly, price.From); bad != nil {
				err = errors.New("use a day such as 2027-01-31")
			}
		case "above":
			if price.Above, _ = value.(int64); price.Above <= 0 {
				err = errors.New("use a whole number of tokens, such as 200_000")
			}
		default:
			if rates[key] == nil {
				return price, under(key, fmt.Errorf("unknown key %q; the keys are model, tier, from, above, %s", key, strings.Join(slices.Sorted(maps.Keys(rates)), ", ")))
			}
			*rates[key], err = readRate(value)
		}
		if err != nil {
			return price, under(key, fmt.Errorf("%s is %q; %w", key, fmt.Sprint(fields[key]), err))
		}
	}
	if input == nil || output == nil {
		return price, errors.New("it needs input and output, in dollars for a million tokens; 0 is free")
	}
	price.Input, price.Output = *input, *output
	return price, nil
}

func readTier(value any) (string, error) {
	tiers := []string{"standard", "fast", "ultrafast", "priority", "flex", "batch"}
	tier, _ := value.(string)
	if !slices.Contains(tiers, tier) {
		return "", errors.New("use one of " + strings.Join(tiers, ", "))
	}
	return strings.TrimPrefix(tier, "standard"), nil
}

func readRate(value any) (*float64, error) {
	if whole, ok := value.(int64); ok {
		value = float64(whole)
	}
	if rate, ok := value.(float64); ok && rate >= 0 && rate <= maxRate {
		return &rate, nil
	}
	return nil, errors.New("use a number of dollars from 0 to 1000000, without quotes, such as 2.5")
}
