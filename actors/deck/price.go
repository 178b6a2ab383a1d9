package deck

// Price is what a model costs in one tier, from one day on, for prompts above one size.
// Rates are in US dollars for a million tokens. A response that needs a missing rate is unpriced.
type Price struct {
	Model          string   `json:"model"`
	Tier           string   `json:"tier,omitempty" doc:"fast, ultrafast, priority, flex or batch; left out for the standard price."`
	From           string   `json:"from,omitempty" doc:"The first day, as YYYY-MM-DD in UTC; left out for the model's first price."`
	Above          int64    `json:"above,omitempty" doc:"These rates hold for the whole response once its input, cache writes and cache reads together exceed this."`
	Input          float64  `json:"input" doc:"US dollars for a million tokens, as are the next four."`
	Output         float64  `json:"output"`
	CacheWrite     *float64 `json:"cache_write" doc:"Null if unknown."`
	CacheWriteHour *float64 `json:"cache_write_1h" doc:"For a cache that is kept for an hour; null if unknown."`
	CacheRead      *float64 `json:"cache_read" doc:"Null if unknown."`
	WebSearch      *float64 `json:"web_search" doc:"US dollars for a thousand searches; null if unknown."`
	Source         string   `json:"source" doc:"Where the figures are from; config for the user's own."`
	Checked        string   `json:"checked,omitempty" doc:"The day on which they were taken from there."`
}
