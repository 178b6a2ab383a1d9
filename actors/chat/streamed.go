package chat

import "time"

// StreamedAt says when a chat's agent last streamed text, which is no event. It is zero if that is unknown.
func (c *Chats) StreamedAt(session string) time.Time {
	c.mu.Lock()
	v := c.conversations[session]
	c.mu.Unlock()
	if v == nil {
		return time.Time{}
	}
	v.thread.mu.Lock()
	defer v.thread.mu.Unlock()
	return v.thread.streamedAt
}
