package prices

// checked is when the figures below were last taken from their sources.
const checked = "2027-01-02"

// The sources.
const (
	anthropic      = "platform.claude.com/docs/en/about-claude/pricing"
	anthropicNotes = "platform.claude.com/docs/en/release-notes/overview"
	claudeCode     = "Claude Code 2.1.358"
	oldClaudeCode  = "Claude Code 2.1.50"
	openAI         = "developers.openai.com/api/docs/pricing"
	openAIFast     = "openai.com/api-fast-mode"
	modelsDev      = "models.dev"
	genaiPrices    = "github.com/pydantic/genai-prices"
	liteLLM        = "github.com/BerriAI/litellm/discussions/"
)

// The long-context rules.
var (
	claudeLong = long{above: 200_000, input: 2, output: 1.5}
	haikuLong  = long{above: 100_000, input: 5, output: 5}
	gptLong    = long{above: 272_000, input: 2, output: 1.5}
	geminiLong = long{above: 200_000, input: 2, output: 1.5}
)

// claude takes the rates of input, output and cache reads. Cache writes cost 1.25 times the input, or twice for an hour.
func claude(models, source string, input, output, read float64) sheet {
	return sheet{models: models, source: source, rates: rates{input, output, 1.25 * input, 2 * input, read, 10}}.tier(batch, 0.5, anthropic)
}

// gpt is for the models that bill no cache writes.
func gpt(models, source string, input, output, read float64) sheet {
	return sheet{models: models, source: source, rates: rates{input, output, unknown, unknown, read, 10}}
}

// newGPT is for GPT-5.6 and later. A cache write for the default 30 minutes costs 1.25 times the input.
func newGPT(models, source string, input, output, read float64) sheet {
	return sheet{models: models, source: source, rates: rates{input, output, 1.25 * input, unknown, read, 10}, long: gptLong}
}

func gemini(models, source string, input, output, read float64) sheet {
	return sheet{models: models, source: source, rates: rates{input, output, unknown, unknown, read, unknown}}
}

func anthropicSheets() []sheet {
	return []sheet{
		claude("claude-fable-5-2 claude-mythos-5-2", claudeCode, 8, 40, 0.2).tier(fast, 2, claudeCode),
		claude("claude-fable-5-1 claude-mythos-5-1", anthropic, 10, 50, 0.25),
		claude("claude-fable-5 claude-mythos-5", anthropic, 10, 50, 1),

		claude("claude-opus-5-6 claude-opus-5-5", claudeCode, 4, 20, 0.2).tier(fast, 2, claudeCode),
		claude("claude-opus-5 claude-opus-4-8", anthropic, 5, 25, 0.5).tier(fast, 2, claudeCode),
		claude("claude-opus-4-7", anthropic, 5, 25, 0.5).tier(fast, 6, claudeCode),
		claude("claude-opus-4-6", genaiPrices, 5, 25, 0.5).with(claudeLong).shortFast(6, oldClaudeCode),
		claude("claude-opus-4-6", anthropic, 5, 25, 0.5).since("2026-03-13").tier(fast, 6, claudeCode),
		claude("claude-opus-4-5", anthropic, 5, 25, 0.5),
		claude("claude-opus-4-1 claude-opus-4 claude-opus-4-0", anthropic, 15, 75, 1.5),
		claude("claude-3-opus", genaiPrices, 15, 75, 1.5),

		claude("claude-sonnet-5-6", claudeCode, 2, 10, 0.1),
		claude("claude-sonnet-5-5", anthropicNotes, 2, 10, 0.2),
		claude("claude-sonnet-5-5", anthropicNotes, 2, 10, 0.1).since("2026-10-07"),
		claude("claude-sonnet-5", claudeCode, 2, 10, 0.2),
		claude("claude-sonnet-4-6", genaiPrices, 3, 15, 0.3).with(claudeLong),
		claude("claude-sonnet-4-6", genaiPrices, 3, 15, 0.3).since("2026-03-13"),
		claude("claude-sonnet-4-5", genaiPrices, 3, 15, 0.3).with(claudeLong),
		claude("claude-sonnet-4 claude-sonnet-4-0", oldClaudeCode, 3, 15, 0.3).with(claudeLong),
		claude("claude-3-7-sonnet claude-3-5-sonnet", genaiPrices, 3, 15, 0.3),

		claude("claude-haiku-5-5", modelsDev, 0.1, 0.5, 0.01).with(haikuLong),
		claude("claude-haiku-4-5", genaiPrices, 1, 5, 0.1),
		claude("claude-3-5-haiku", genaiPrices, 0.8, 4, 0.08),
		{models: "claude-3-haiku", source: genaiPrices, rates: rates{0.25, 1.25, 0.3, 0.5, 0.03, unknown}},
	}
}

func openAISheets() []sheet {
	astra62 := newGPT("gpt-6.2-astra", openAI, 8, 40, 0.4).tier(fast, 2, openAI).tier(batch, 0.5, openAI)
	sol62 := newGPT("gpt-6.2-sol", openAI, 2, 10, 0.1).tier(fast, 2, openAI).tier(batch, 0.5, openAI)
	return []sheet{
		astra62.tier(ultrafast, 3, openAI), astra62.tierSince("2027-03-01", ultrafast, 6),
		sol62.tier(ultrafast, 3, openAI), sol62.tierSince("2027-03-01", ultrafast, 6),
		newGPT("gpt-6.3-astra", liteLLM+"58200", 8, 40, 0.4),
		newGPT("gpt-6.1-sol", modelsDev, 2, 10, 0.1).tier(fast, 2, modelsDev).tier(ultrafast, 6, modelsDev).tier(flex, 0.5, openAI),
		newGPT("gpt-6.1-terra", modelsDev, 1, 5, 0.05).tier(fast, 2, modelsDev),
		newGPT("gpt-6-astra", modelsDev, 10, 50, 1).tier(fast, 2, modelsDev).tier(ultrafast, 6, modelsDev).
			tier(flex, 0.5, liteLLM+"39633").tier(batch, 0.5, liteLLM+"39633"),
		newGPT("gpt-6-sol", modelsDev, 2, 10, 0.2).tier(fast, 2, modelsDev),
		newGPT("gpt-6-luna", modelsDev, 0.1, 0.5, 0.01).tier(fast, 2, modelsDev),

		newGPT("gpt-5.6-sol gpt-5.6", genaiPrices, 5, 30, 0.5).shortFast(2, openAIFast),
		newGPT("gpt-5.6-sol gpt-5.6", modelsDev, 4, 20, 0.4).since("2026-08-21").tier(fast, 2, openAIFast),
		newGPT("gpt-5.6-terra", genaiPrices, 2.5, 15, 0.25),
		newGPT("gpt-5.6-terra", genaiPrices, 2, 12, 0.2).since("2026-07-30").tier(fast, 2, openAIFast),
		newGPT("gpt-5.6-luna", genaiPrices, 1, 6, 0.1),
		newGPT("gpt-5.6-luna", genaiPrices, 0.2, 1.2, 0.02).since("2026-07-30").tier(fast, 2, openAIFast),

		gpt("gpt-5.5", modelsDev, 5, 30, 0.5).with(gptLong).shortFast(2.5, openAIFast),
		gpt("gpt-5.5-pro gpt-5.4-pro", modelsDev, 30, 180, unknown).with(gptLong),
		gpt("gpt-5.4", modelsDev, 2.5, 15, 0.25).with(gptLong).shortFast(2, openAIFast),
		gpt("gpt-5.4-mini", modelsDev, 0.75, 4.5, 0.075).tier(fast, 2, modelsDev).tier(flex, 0.5, modelsDev),
		gpt("gpt-5.4-nano", modelsDev, 0.2, 1.25, 0.02).tier(flex, 0.5, modelsDev),
		gpt("gpt-5.3-codex", modelsDev, 1.75, 14, 0.175).tier(fast, 2, modelsDev),
		gpt("gpt-5.3-codex-spark gpt-5.2-codex", modelsDev, 1.75, 14, 0.175),
		gpt("gpt-5.2", modelsDev, 1.75, 14, 0.175).tier(fast, 2, modelsDev).tier(flex, 0.5, modelsDev),
		gpt("gpt-5.2-pro", modelsDev, 21, 168, unknown),
		gpt("gpt-5.1 gpt-5", modelsDev, 1.25, 10, 0.125).tier(fast, 2, modelsDev).tier(flex, 0.5, modelsDev),
		gpt("gpt-5.1-codex gpt-5.1-codex-max gpt-5-codex", modelsDev, 1.25, 10, 0.125),
		gpt("gpt-5.1-codex-mini", modelsDev, 0.25, 2, 0.025),
		gpt("gpt-5-mini", modelsDev, 0.25, 2, 0.025).tier(fast, 1.8, modelsDev).tier(flex, 0.5, modelsDev),
		gpt("gpt-5-nano", modelsDev, 0.05, 0.4, 0.005).tier(flex, 0.5, modelsDev),
		gpt("gpt-5-pro", modelsDev, 15, 120, unknown),

		gpt("codex-mini codex-mini-latest", genaiPrices, 1.5, 6, 0.375),
		gpt("o4-mini", modelsDev, 1.1, 4.4, 0.275).tier(fast, 2/1.1, modelsDev).tier(flex, 0.5, modelsDev),
		gpt("o3", genaiPrices, 10, 40, unknown),
		gpt("o3", modelsDev, 2, 8, 0.5).since("2025-06-10").tier(fast, 1.75, modelsDev).tier(flex, 0.5, modelsDev),
		gpt("o3-pro", modelsDev, 20, 80, unknown),
		gpt("o3-mini", modelsDev, 1.1, 4.4, 0.55),
		gpt("o1", modelsDev, 15, 60, 7.5),
		gpt("gpt-4.1", modelsDev, 2, 8, 0.5).tier(fast, 1.75, modelsDev),
		gpt("gpt-4.1-mini", modelsDev, 0.4, 1.6, 0.1).tier(fast, 1.75, modelsDev),
		gpt("gpt-4.1-nano", modelsDev, 0.1, 0.4, 0.025).tier(fast, 2, modelsDev),
		gpt("gpt-4o", modelsDev, 2.5, 10, 1.25).tier(fast, 1.7, modelsDev),
		gpt("gpt-4o-2024-05-13", modelsDev, 5, 15, unknown).tier(fast, 1.75, modelsDev),
		gpt("gpt-4o-mini", modelsDev, 0.15, 0.6, 0.075).tier(fast, 0.25/0.15, modelsDev),
	}
}

func googleSheets() []sheet {
	return []sheet{
		gemini("gemini-4-argon", liteLLM+"46238", 2, 10, 0.1),
		gemini("gemini-4-argon", liteLLM+"46238", 4, 20, 0.2).since("2026-12-01"),
		gemini("gemini-3.8-flash", liteLLM+"39357", 0.75, 3.75, 0.075),
		gemini("gemini-3.8-flash", liteLLM+"39357", 1.5, 7.5, 0.15).since("2027-01-01"),
		gemini("gemini-3.7-flash gemini-3.6-flash", genaiPrices, 0.75, 3.75, 0.075),
		gemini("gemini-3.7-flash gemini-3.6-flash", genaiPrices, 1.5, 7.5, 0.15).since("2027-01-01"),
		gemini("gemini-3.5-flash", modelsDev, 1.5, 9, 0.15),
		gemini("gemini-3.5-flash-lite gemini-2.5-flash", modelsDev, 0.3, 2.5, 0.03),
		gemini("gemini-3.1-pro-preview gemini-3.1-pro-preview-customtools", modelsDev, 2, 12, 0.2).with(geminiLong),
		gemini("gemini-3.1-flash-lite gemini-3.1-flash-lite-preview", modelsDev, 0.25, 1.5, 0.025),
		gemini("gemini-3-pro-preview", genaiPrices, 2, 12, 0.2).with(geminiLong),
		gemini("gemini-3-flash-preview", modelsDev, 0.5, 3, 0.05),
		gemini("gemini-2.5-pro", modelsDev, 1.25, 10, 0.125).with(geminiLong),
		gemini("gemini-2.5-flash-lite", modelsDev, 0.1, 0.4, 0.01),
	}
}
