package main

import (
	"context"
	"fmt"

	"github.com/cinnabar/cinnabar/keyspace"
)

// publishRow times only the publisher, as a server's statistics do. The
// subscribers read between rounds.
func publishRow(b *bench, subscribers int) {
	b.row(fmt.Sprintf("command messages: Publish, to %d", subscribers), func() result {
		const channel = "news"
		db, ctx := b.newDB(keyspace.Options{}), context.Background()
		subs := generate(subscribers, func(int) keyspace.Subscription {
			return must(db.Subscribe(keyspace.SubscribeOptions{Channels: []string{channel}}))
		})
		for _, s := range b.servers {
			for range subscribers {
				conn := s.client.Subscribe(ctx, channel)
				defer conn.Close()
				must(conn.Receive(ctx))
			}
		}
		unread := 0
		return newRace(b, func() []string { return generate(max(1000/b.shrink, 10), value) }, each(func(payload string) int {
			unread++
			return must(db.Publish(channel, payload))
		})).after(func([]string) {
			for ; unread > 0; unread-- {
				for _, sub := range subs {
					must(sub.Receive(ctx))
				}
			}
		}).againstServers(times(2), readReply, func(payload string) command { return command{"PUBLISH", channel, payload} }).run()
	})
}
