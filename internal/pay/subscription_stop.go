package pay

import (
	"slices"
	"time"
)

// PendingStops is what a pause or a cancel has yet to do to the subscription's orders. It is committed with the
// new status, and AllowsTry refuses those orders from then on. It outlasts a resume.
type PendingStops struct {
	// Through, if set, says that the collection of every order up to this month is to be stopped.
	Through Month           `json:"through,omitempty"`
	Cancels []OrderToCancel `json:"cancels,omitempty"`
	// DueAt is when a worker does it, if no request has.
	DueAt time.Time `json:"due,omitzero"`
}

// OrderToCancel is an order that was not due when its subscription was paused or canceled.
type OrderToCancel struct {
	Month Month `json:"month"`
	// Skipped is set if it fell due under a pause, which the merchant is to be told.
	Skipped bool `json:"skipped,omitempty"`
}

// Covers reports whether a month's order is to be stopped or canceled.
func (p PendingStops) Covers(month Month) bool {
	_, canceled := p.CancelOf(month)
	return month <= p.Through || canceled
}

// CancelOf finds a month among the orders to cancel.
func (p PendingStops) CancelOf(month Month) (OrderToCancel, bool) {
	i := slices.IndexFunc(p.Cancels, func(order OrderToCancel) bool { return order.Month == month })
	if i < 0 {
		return OrderToCancel{}, false
	}
	return p.Cancels[i], true
}

// StopsAreDue reports whether a worker is to do what Stops asks.
func (s *Subscription) StopsAreDue(now time.Time, t Timing) bool {
	return t.isDue(s.Stops.DueAt, now)
}

// Pause stops the collection of the orders that are due, for good. One that is written and not yet due waits for a
// resume until its day. resumeOn may be empty, and replaces that of an earlier pause.
func (s *Subscription) Pause(resumeOn Day, now time.Time, t Timing) error {
	today := DayOf(now)
	if err := s.refuseUnlessLive(); err != nil {
		return err
	}
	if resumeOn != "" {
		if err := checkDayAhead("resume_on", resumeOn, today.AddDays(1)); err != nil {
			return err
		}
	}
	s.Status, s.ResumeOn = SubscriptionPaused, resumeOn
	s.changed(today)
	s.stopDueOrders(now, t)
	s.schedule()
	return nil
}

// Resume ends a pause. It restarts no collection that the pause stopped.
func (s *Subscription) Resume(today Day) error {
	if err := s.refuseUnlessLive(); err != nil {
		return err
	}
	s.Status, s.ResumeOn = SubscriptionActive, ""
	s.changed(today)
	s.schedule()
	return nil
}

// Cancel ends the subscription. Orders that are due stay owed and are no longer collected. The others are canceled.
func (s *Subscription) Cancel(now time.Time, t Timing) {
	if s.Status != SubscriptionCanceled {
		s.Status, s.ResumeOn, s.CanceledAt = SubscriptionCanceled, "", now
	}
	s.stopDueOrders(now, t)
	for _, order := range s.Calendar.Written {
		s.Stops.Cancels = append(s.Stops.Cancels, OrderToCancel{Month: order.Month})
	}
	s.Calendar.Written, s.TakenMonths, s.RecheckAt = nil, nil, time.Time{}
	s.schedule()
}

// stopDueOrders leaves only the orders that are not yet due in Calendar.Written.
func (s *Subscription) stopDueOrders(now time.Time, t Timing) {
	c := &s.Calendar
	c.Written = slices.DeleteFunc(c.Written, func(order WrittenOrder) bool { return order.DueOn <= DayOf(now) })
	through := c.LastWritten
	if len(c.Written) > 0 {
		through = c.Written[0].Month.Add(-1)
	}
	if s.Stops.Through = max(s.Stops.Through, through); s.Stops.Through != "" {
		// The request goes on to stop them. This is for when it is cut off.
		s.Stops.DueAt = now.Add(t.Of(RequestDeadline))
	}
}

// OrdersStopped records that every collection in Stops has been stopped. The orders in held could not be canceled
// yet, and are looked at again at retryAt.
func (s *Subscription) OrdersStopped(held []OrderToCancel, retryAt time.Time) {
	if s.Stops = (PendingStops{}); len(held) > 0 {
		s.Stops = PendingStops{Cancels: held, DueAt: retryAt}
	}
	s.schedule()
}

// TryVerdict is a subscription's answer to whether one of its orders may be tried. The zero value allows the try.
type TryVerdict struct {
	// Stopped says that the order's collection is to end.
	Stopped bool
	// NotBefore, if set, is when to ask again.
	NotBefore time.Time
}

// AllowsTry says whether collection may charge an order now. s is the order's subscription, or nil if it has none.
// A try's commit to approving is conditional on the revision that this was asked of, so it loses to a later stop.
//
// Once an order's own collection is stopped, the subscription has no more to say about it. So the merchant can
// collect an order that stayed owed by amending it, even after a cancel.
func (s *Subscription) AllowsTry(order *Order, now time.Time) TryVerdict {
	if s == nil {
		// A restored table can have an order and not its subscription. Nobody could cancel that, so it is not charged.
		return TryVerdict{Stopped: order.SubscriptionID != ""}
	}
	month, today := MonthOfOrder(order.ID), DayOf(now)
	tomorrow := TryVerdict{NotBefore: today.AddDays(1).Start()}
	switch {
	case s.Withholds(order, today):
		// It waits to be canceled, or for a resume. Ending its collection would tell the merchant that it is still owed.
		return tomorrow
	case s.Stops.Covers(month):
		return TryVerdict{Stopped: true}
	case month == s.Calendar.FirstWritten && !s.RecheckAt.IsZero():
		return TryVerdict{NotBefore: now.Add(listLag)}
	case order.Collection.Tries == 0 && s.LastFirstTry.Day == today && s.LastFirstTry.Month != month:
		// Months that piled up while nothing could be charged are charged one a day.
		return tomorrow
	}
	return TryVerdict{}
}

// Withholds reports whether, on a day, an order is not to be paid: it is paused, or about to be canceled. s may be nil.
func (s *Subscription) Withholds(order *Order, today Day) bool {
	if s == nil {
		return false
	}
	month := MonthOfOrder(order.ID)
	_, toCancel := s.Stops.CancelOf(month)
	paused := slices.ContainsFunc(s.Calendar.Written, func(written WrittenOrder) bool {
		return written.Month == month && (s.pausedOn(today) || s.pausedOn(written.DueOn))
	})
	return toCancel || paused
}

// NoteTry goes with the claim of a try, and reports whether the claim must write the subscription too.
// A first try does, so that of two months that wake together only one is charged today. s may be nil.
func (s *Subscription) NoteTry(order *Order, now time.Time) bool {
	if s == nil || order.Collection.Tries > 0 {
		return false
	}
	s.LastFirstTry = MonthDay{MonthOfOrder(order.ID), DayOf(now)}
	return true
}
