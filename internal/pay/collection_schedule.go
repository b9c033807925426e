package pay

import (
	"hash/fnv"
	"slices"
	"time"
)

const (
	// Tries begin between these hours in Korea, since each makes a phone buzz.
	triesFrom, triesUntil = 10 * time.Hour, 20 * time.Hour
	// lastClaim leaves a try that has claimed its order the time to be sent.
	lastClaim = triesUntil - time.Minute
	// triesSpread is the time over which a day's tries are spread. It is all that paces them: 100,000 come
	// to 14 a second, which leaves the sweeper, the workers and the gateway room for their other work.
	triesSpread = 2 * time.Hour
	// tryPatience is how late a try may be before it alarms.
	tryPatience = time.Hour
	// maxCardsADay bounds LastDecline.CardIDs.
	maxCardsADay = 3
)

// Obstacle is something on our side that keeps an order from being collected. The payer can do nothing about it.
type Obstacle string

// The obstacles. The last two alarm at once, and the others after an hour.
const (
	ObstaclePaused      Obstacle = "paused"
	ObstacleRestored    Obstacle = "restore_hold"
	ObstacleUnreachable Obstacle = "gateway_unreachable"
	ObstacleStepFailed  Obstacle = "step_failed"
	ObstacleSetup       Obstacle = "merchant_setup"
	ObstacleNotCharged  Obstacle = "not_charged"
)

func (o Obstacle) alarmsAtOnce() bool { return o == ObstacleSetup || o == ObstacleNotCharged }

func (o Obstacle) reason() (reason string) {
	switch o {
	case ObstaclePaused:
		reason = "its try is waiting while sending is paused"
	case ObstacleRestored:
		reason = "its try is waiting for the hold after a restore to be released"
	case ObstacleUnreachable:
		reason = "its try is waiting for the gateway to answer"
	case ObstacleStepFailed:
		reason = "its step failed, and the worker's log says why"
	case ObstacleSetup:
		reason = "its last try was refused for the account's keys, contract or settings"
	case ObstacleNotCharged:
		reason = "three tries in a row never reached the gateway's books"
	}
	return reason
}

// MayBeginTry reports whether a try that stores its intent now is sent within the hours for tries.
func MayBeginTry(now time.Time) bool {
	since := now.Sub(DayOf(now).Start())
	return since >= triesFrom && since < triesUntil-SendWindow
}

// share is the order's own fraction of a span, in whole seconds.
func (o *Order) share(span time.Duration) time.Duration {
	hash := fnv.New32a()
	hash.Write([]byte(o.ID))
	return time.Duration(hash.Sum32()%uint32(span/time.Second)) * time.Second
}

// turnOn is the time of the order's try on a day.
func (o *Order) turnOn(d Day) time.Time { return d.Start().Add(triesFrom + o.share(triesSpread)) }

// tryTime is the first time from earliest at which a try may claim the order.
func (o *Order) tryTime(earliest time.Time) time.Time {
	d := DayOf(earliest)
	switch since := earliest.Sub(d.Start()); {
	case since < triesFrom:
		return o.turnOn(d)
	case since >= lastClaim:
		return o.turnOn(d.AddDays(1))
	}
	return earliest.UTC()
}

// NextDayForTries is today, or tomorrow once today's hours for tries are over.
func NextDayForTries(now time.Time) Day { return DayOf(new(Order).tryTime(now)) }

func (o *Order) planTry(earliest time.Time) {
	o.Collection.NextAt = o.tryTime(earliest)
	o.Collection.DueAt = o.Collection.NextAt
}

// CollectionDue reports whether the order's next step is due.
func (o *Order) CollectionDue(now time.Time, t Timing) bool {
	return t.isDue(o.Collection.DueAt, now)
}

// WaitUntil plans the next try for a time, or for the first hour for tries after it. That is no fault, and does not alarm.
func (o *Order) WaitUntil(earliest time.Time) *OrderChange {
	if c := &o.Collection; !c.Obstacle.alarmsAtOnce() {
		c.Obstacle, c.ObstacleSince = "", time.Time{}
	}
	o.planTry(earliest)
	return &OrderChange{}
}

// WaitForCard plans the next try for when the card's other tries will have ended.
func (o *Order) WaitForCard(now time.Time, t Timing) *OrderChange {
	return o.WaitUntil(now.Add(t.Of(5*time.Second + o.share(time.Minute))))
}

// EarliestTry is when a card may next be tried for the order: within the hours for tries, and not on a day on which it was declined.
func (o *Order) EarliestTry(cardID string, now time.Time) time.Time {
	last := o.Collection.LastDecline
	if last.On == DayOf(now) && (slices.Contains(last.CardIDs, cardID) || len(last.CardIDs) >= maxCardsADay) {
		return o.turnOn(last.On.AddDays(1))
	}
	return o.tryTime(now)
}

// Postpone looks again later at an order whose try cannot be made now. The longer that lasts the less often it
// looks, up to an hour, and each order has its own time. So the tries do not all begin when the obstacle goes.
func (o *Order) Postpone(obstacle Obstacle, now time.Time, t Timing) *OrderChange {
	c, change := &o.Collection, &OrderChange{}
	if c.Obstacle != obstacle && !c.Obstacle.alarmsAtOnce() {
		c.meet(obstacle, now)
		change = o.collectionChange(string(obstacle))
	}
	wait := min(max(now.Sub(c.ObstacleSince), t.Of(4*time.Minute)), t.Of(time.Hour))
	c.DueAt = now.Add(wait/2 + wait/2/3600*(o.share(time.Hour)/time.Second))
	if c.Status != CollectionNeedsCard {
		c.NextAt = o.tryTime(c.DueAt)
	}
	return change
}

// StepFailed postpones an order whose step has failed. A sweep takes only the orders that are due longest, so those
// that fail every time would otherwise keep all the others waiting.
func (o *Order) StepFailed(now time.Time, t Timing) *OrderChange {
	if !o.Collection.Active() || !o.CollectionDue(now, t) {
		return nil
	}
	return o.Postpone(ObstacleStepFailed, now, t)
}

func (c *Collection) meet(obstacle Obstacle, now time.Time) {
	if c.Obstacle == "" {
		c.ObstacleSince = now
	}
	c.Obstacle = obstacle
}

// Stuck says how an order whose try is overdue counts toward an alarm. A customer who does not pay is no alarm.
func (o *Order) Stuck(t Timing) *Stuck {
	c, owner := &o.Collection, AccountRef{MerchantID: o.MerchantID}
	switch {
	case c.DueAt.IsZero():
		return nil
	case c.Obstacle.alarmsAtOnce():
		return c.StuckSince(owner, StuckCollection, c.ObstacleSince, 0, c.Obstacle.reason())
	case c.Obstacle != "":
		return c.StuckSince(owner, StuckCollection, c.ObstacleSince, t.Of(tryPatience), c.Obstacle.reason())
	}
	return c.StuckSince(owner, StuckCollection, c.DueAt, t.Of(tryPatience), "its try is overdue, and no worker has made it")
}
