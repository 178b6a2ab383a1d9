package chat

import "context"

// HoldYolo ties the chat's yolo to this follower: the last release turns it off, so it cannot outlive a client that is killed.
func (f *Follower) HoldYolo() (release func()) {
	c, v := f.chats, f.conversation
	v.yoloHolds.Add(1)
	return func() {
		v.yoloHolds.Add(-1)
		ctx, cancel := context.WithTimeout(context.Background(), startTimeout+reportTimeout)
		defer cancel()
		if err := c.using(ctx, v.id, nil, func(v *conversation) error { return c.endYolo(ctx, v) }); err != nil {
			c.Log.Warn("could not turn a chat's yolo off", "session", v.id, "error", err)
		}
	}
}

func (c *Chats) endYolo(ctx context.Context, v *conversation) error {
	record, _ := v.state()
	if !record.Settings.Yolo || v.yoloHolds.Load() > 0 {
		return nil
	}
	record.Settings.Yolo, record.YoloBy = false, ""
	return c.keep(ctx, v, record)
}
