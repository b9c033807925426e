package pay

import (
	"slices"
	"time"
)

const (
	// NoticeDays is how long before it is due an order is written, and the merchant told of it.
	NoticeDays = 7
	// minDaysApart is the least time between two due dates, whatever is done to the day of the month.
	minDaysApart = 20
)

// MonthDay is a month of a subscription, and a day that goes with it.
type MonthDay struct {
	Month Month `json:"month"`
	Day   Day   `json:"day"`
}

// Calendar is how far a subscription has come. It deals with each month once, in order: it writes the month's order,
// or passes over the month.
type Calendar struct {
	// Next is the next month to deal with, and its due date. Last is the one before, if there was one.
	Next MonthDay `json:"next"`
	Last MonthDay `json:"last,omitzero"`
	// ChangedOn is the day of the merchant's last request. No order could have been written sooner on today's terms.
	ChangedOn Day `json:"changed"`
	// FirstWritten and LastWritten are the months of the first order and the latest.
	FirstWritten Month `json:"first_written,omitempty"`
	LastWritten  Month `json:"last_written,omitempty"`
	// Written are the latest orders, oldest first. It has every order whose first try is still to come.
	Written []WrittenOrder `json:"written,omitempty"`
}

// WrittenOrder is an order of a subscription's.
type WrittenOrder struct {
	Month Month `json:"month"`
	// DueOn is the day from which it is owed, even if the subscription is then canceled.
	DueOn Day `json:"due"`
	// CollectOn is the day of its first try. It is after DueOn only if the order was written late.
	CollectOn Day `json:"collect"`
}

// SubscriptionStep is what one call of Advance has done, and so what must be committed with the subscription.
type SubscriptionStep struct {
	// Event is what the merchant is told, if anything, and Month the month that it is about.
	Event EventType
	Month Month
	// Charge, if set, is an order to write.
	Charge *PlannedCharge
}

// PlannedCharge is a month's order, and the day on which it is collected.
type PlannedCharge struct {
	Month   Month
	OrderID string
	On      Day
	Terms   Terms
}

func (t SubscriptionTerms) firstDate() MonthDay { return MonthDay{MonthOf(t.StartsOn), t.StartsOn} }

func (t SubscriptionTerms) skips(month Month) bool { return slices.Contains(t.SkipMonths, month) }

func (t SubscriptionTerms) endsBefore(d Day) bool { return t.EndsOn != "" && t.EndsOn < d }

// spaced moves a due date later if it is too close to the last one. It stays in its month, which has over 20 days.
func (c Calendar) spaced(d Day) Day { return max(d, c.Last.Day.AddDays(minDaysApart)) }

// pausedOn reports whether a day that is still to be dealt with is under the pause.
func (s *Subscription) pausedOn(d Day) bool {
	return s.Status == SubscriptionPaused && (s.ResumeOn == "" || d < s.ResumeOn)
}

// Advance takes the subscription's next step if its day has come, and otherwise reports false. After an outage
// there may be many, which come in the order of their days. No order is collected before firstTryOn.
func (s *Subscription) Advance(today, firstTryOn Day) (step SubscriptionStep, advanced bool) {
	if !s.Live() {
		return step, false
	}
	day, take := s.nextStep()
	if day > today {
		return step, false
	}
	step = take(today, firstTryOn)
	s.schedule()
	return step, true
}

func (s *Subscription) nextStepOn() Day {
	day, _ := s.nextStep()
	return day
}

// nextStep is the earliest thing that a live subscription has to do. Of two on one day, the one named first here goes first.
func (s *Subscription) nextStep() (day Day, take func(today, firstTryOn Day) SubscriptionStep) {
	consider := func(d Day, step func(today, firstTryOn Day) SubscriptionStep) {
		if take == nil || d < day {
			day, take = d, step
		}
	}
	if s.ResumeOn != "" {
		consider(s.ResumeOn, func(Day, Day) SubscriptionStep {
			s.Status, s.ResumeOn = SubscriptionActive, ""
			return SubscriptionStep{Event: EventSubscriptionResumed}
		})
	}
	if written := s.Calendar.Written; len(written) > 0 && s.pausedOn(written[0].DueOn) {
		consider(written[0].DueOn, s.missWrittenOrder)
	}
	switch next := s.Calendar.Next; {
	case s.endsBefore(next.Day):
		consider(s.lastDay().AddDays(1), func(Day, Day) SubscriptionStep {
			s.Status, s.ResumeOn = SubscriptionEnded, ""
			return SubscriptionStep{Event: EventSubscriptionEnded}
		})
	case s.skips(next.Month) || s.pausedOn(next.Day):
		// Until its day comes, a resume or an amendment can still bill the month.
		consider(next.Day, s.passMonth)
	default:
		consider(s.writeOn(), s.writeOrder)
	}
	return day, take
}

// lastDay is ends_on, or the due date of an order that was written before ends_on was moved earlier.
func (s *Subscription) lastDay() Day {
	last := s.EndsOn
	for _, order := range s.Calendar.Written {
		last = max(last, order.DueOn)
	}
	return last
}

// writeOn is the day on which the next order is written, unless Hanbeon is down.
func (s *Subscription) writeOn() Day {
	return max(s.Calendar.Next.Day.AddDays(-NoticeDays), s.Calendar.ChangedOn)
}

func (s *Subscription) writeOrder(today, firstTryOn Day) SubscriptionStep {
	c := &s.Calendar
	order := WrittenOrder{Month: c.Next.Month, DueOn: c.Next.Day}
	if endsTrial := c.FirstWritten == "" && s.StartsOn > DayOf(s.CreatedAt); endsTrial {
		// The payer gets all the notice that they would have got with no outage.
		order.DueOn = order.DueOn.AddDays(s.writeOn().DaysUntil(today))
	}
	order.CollectOn = max(order.DueOn, firstTryOn)
	if order.DueOn < today {
		order.CollectOn = today.AddDays(1)
	}
	c.Written = slices.DeleteFunc(c.Written, func(earlier WrittenOrder) bool { return earlier.CollectOn < today })
	for _, earlier := range c.Written {
		// One month a day, and none is owed before a trial that ran late has ended.
		order.DueOn, order.CollectOn = max(order.DueOn, earlier.DueOn), max(order.CollectOn, earlier.CollectOn.AddDays(1))
	}
	if c.Written, c.LastWritten = append(c.Written, order), order.Month; c.FirstWritten == "" {
		c.FirstWritten = order.Month
	}
	s.nextMonth()
	charge := &PlannedCharge{Month: order.Month, OrderID: s.OrderID(order.Month), On: order.CollectOn, Terms: s.orderTerms(order.Month)}
	return SubscriptionStep{Event: EventOrderUpcoming, Month: order.Month, Charge: charge}
}

// passMonth passes over a month that is in skip_months, or that has fallen due under a pause.
func (s *Subscription) passMonth(Day, Day) (step SubscriptionStep) {
	if month := s.Calendar.Next.Month; !s.skips(month) {
		step = SubscriptionStep{Event: EventSubscriptionSkipped, Month: month}
	}
	s.nextMonth()
	return step
}

// missWrittenOrder gives up an order that was written before the pause, and has fallen due under it.
func (s *Subscription) missWrittenOrder(today, _ Day) SubscriptionStep {
	s.Stops.Cancels = append(s.Stops.Cancels, OrderToCancel{Month: s.Calendar.Written[0].Month, Skipped: true})
	s.Stops.DueAt, s.Calendar.Written = today.Start(), s.Calendar.Written[1:]
	return SubscriptionStep{}
}

// nextMonth works the due date out from the day of the month, not from the last date. So 31 January leads to
// 28 February, and then to 31 March.
func (s *Subscription) nextMonth() {
	c := &s.Calendar
	c.Last = c.Next
	month := c.Last.Month.Add(s.EveryMonths)
	c.Next = MonthDay{month, c.spaced(month.Day(s.DayOfMonth))}
}

// moveNextDate follows an amendment. It never makes a month due in the past.
func (s *Subscription) moveNextDate(before SubscriptionTerms, today Day) {
	c := &s.Calendar
	switch {
	case c.Last.Month == "":
		c.Next = s.firstDate()
		return
	case s.DayOfMonth == before.DayOfMonth && s.EveryMonths == before.EveryMonths:
		return
	}
	for month := c.Last.Month.Add(s.EveryMonths); ; month = month.Add(s.EveryMonths) {
		due := month.Day(s.DayOfMonth)
		switch {
		case due >= today:
		case month == c.Next.Month:
			// The new day has passed, so the month keeps the date that it had.
			return
		default:
			due = month.Day(before.DayOfMonth)
		}
		if due = c.spaced(due); due >= today {
			c.Next = MonthDay{month, due}
			return
		}
	}
}

// NextCharges are the next orders that the subscription will write if nobody changes it, n at most.
// They are found by taking the worker's own steps, on a copy.
func (s *Subscription) NextCharges(now time.Time, n int) (charges []PlannedCharge) {
	future := s.clone()
	for today := DayOf(now); len(charges) < n && future.Live() && (future.Status != SubscriptionPaused || future.ResumeOn != ""); {
		today = max(today, future.nextStepOn())
		if step, _ := future.Advance(today, today); step.Charge != nil {
			step.Charge.On = max(step.Charge.On, NextDayForTries(now))
			charges = append(charges, *step.Charge)
		}
	}
	return charges
}

// WrittenMonths are all the months from that of the first order to that of the latest.
func (s *Subscription) WrittenMonths() (months []Month) {
	for month := s.Calendar.FirstWritten; month != "" && month <= s.Calendar.LastWritten; month = month.Add(1) {
		months = append(months, month)
	}
	return months
}

// ChargeOfLost is a written order that a restore has lost. Like any order written after its day, it waits for tomorrow.
func (s *Subscription) ChargeOfLost(written WrittenOrder, today Day) PlannedCharge {
	on := written.CollectOn
	if on < today {
		on = today.AddDays(1)
	}
	if written.Month == s.Calendar.FirstWritten {
		// The notice of a trial's end may have been lost with it, unsent.
		on = max(on, today.AddDays(min(NoticeDays, DayOf(s.CreatedAt).DaysUntil(s.StartsOn))))
	}
	return PlannedCharge{Month: written.Month, OrderID: s.OrderID(written.Month), On: on, Terms: s.orderTerms(written.Month)}
}

// ChargeOf is the first try of a written order, as the order stands now. It reports false if none is to come.
func (s *Subscription) ChargeOf(written WrittenOrder, order *Order) (PlannedCharge, bool) {
	if order == nil || order.Collection.Status != CollectionScheduled || order.Collection.TryID != "" || s.pausedOn(written.DueOn) {
		return PlannedCharge{}, false
	}
	on := order.Collection.On
	if !order.Collection.NextAt.IsZero() {
		on = DayOf(order.Collection.NextAt)
	}
	return PlannedCharge{Month: written.Month, OrderID: order.ID, On: on, Terms: order.Terms}, true
}
