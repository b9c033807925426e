package console

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hanbeon/hanbeon/internal/pay"
	"github.com/hanbeon/hanbeon/internal/pay/decline"
	"github.com/hanbeon/hanbeon/internal/service/headline"
	"github.com/hanbeon/hanbeon/internal/service/operator"
)

// collectionStory is the part of an order's page that tells of its automatic payment.
type collectionStory struct {
	pay.Collect
	Status pay.CollectionStatus
	// Tries are the collection's own, with the numbers that they have in the timeline.
	Tries []collectionTry

	NextAt time.Time
	// NeedsCard is set while a card matters. Card is then the one that a try would charge now, or nil.
	NeedsCard bool
	Card      *pay.Card
	// RetriesLeft are those that would follow a decline of the next try.
	RetriesLeft int

	StoppedBy pay.StopReason
	StoppedAt time.Time

	Subscription *pay.Subscription
}

type collectionTry struct {
	try
	// Label is the card's, which a declined payment does not have itself.
	Label string
}

// readCollection is nil for an order that Hanbeon was never to collect, and that no subscription wrote.
func (c console) readCollection(ctx context.Context, d *operator.OrderDetail, tries []try) (story *collectionStory, err error) {
	order, collection := d.Order, d.Order.Collection
	if collection.Status == "" && d.Subscription == nil {
		return nil, nil
	}
	story = &collectionStory{
		Collect: collection.Collect, Status: collection.Status, NextAt: d.NextTry(), StoppedBy: d.StoppedBy(), Subscription: d.Subscription,
		NeedsCard: d.WillBeCollected() && order.Status == pay.OrderReady, RetriesLeft: max(0, len(collection.RetryDays)-collection.Tries),
	}
	switch {
	case story.StoppedBy != "":
		story.Status = pay.CollectionStopped
	case story.Status == pay.CollectionDone && !order.IsPaid(): // its payment was undone or reversed
		story.Status = ""
	}
	for _, entry := range d.Entries {
		if headline.IsStop(entry) && collection.Status == pay.CollectionStopped && entry.Detail == string(story.StoppedBy) {
			story.StoppedAt = entry.At
		}
	}
	if story.NeedsCard {
		if story.Card, err = c.Collection.CardOf(ctx, order.MerchantID, order.CustomerID); err != nil {
			return nil, err
		}
	}
	story.Tries, err = c.readOwnTries(ctx, tries)
	return story, err
}

func (c console) readOwnTries(ctx context.Context, tries []try) (own []collectionTry, err error) {
	var cardIDs []string
	for _, t := range tries {
		if t.Automatic {
			own, cardIDs = append(own, collectionTry{t, t.CardLabel}), append(cardIDs, t.CardID)
		}
	}
	cards, err := operator.ReadEach[pay.Card](ctx, c.Table, cardIDs, len(cardIDs))
	for i, t := range own {
		if j := slices.IndexFunc(cards, func(card *pay.Card) bool { return card.ID == t.CardID }); j >= 0 && t.Label == "" {
			own[i].Label = cards[j].Label
		}
	}
	return own, err
}

// Days lists the retry days, as in "1, 3, 7".
func (s collectionStory) Days() string {
	days := make([]string, len(s.RetryDays))
	for i, day := range s.RetryDays {
		days[i] = strconv.Itoa(day)
	}
	return strings.Join(days, ", ")
}

// UsedNoRetry reports whether the try failed for a reason that is not the card's.
func (t collectionTry) UsedNoRetry() bool {
	return t.Status == pay.PaymentFailed && (t.Failure.Code != pay.CodeDeclined || decline.Of(t.Payment).Blame() == pay.BlameSetup)
}

// Began is how a try began, or "" if its path says it all.
func (t try) Began() string {
	switch {
	case t.Automatic:
		return "automatic"
	case t.Adopted:
		return "adopted"
	case t.LinkID != "":
		return "link"
	}
	return ""
}

// collectionRemark words the detail of a collection's line of history.
func (l localizer) collectionRemark(e *pay.Entry) string {
	switch {
	case headline.IsStop(e):
		return l.Word("stopped_by", e.Detail)
	case e.Detail == string(pay.StopByAutopay):
		return l.Pick("고객의 자동 결제를 다시 켬", "The customer's automatic payment was turned on again")
	}
	return l.Word("waiting_for", e.Detail)
}
