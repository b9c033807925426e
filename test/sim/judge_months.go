package sim

import (
	"slices"
	"time"

	"github.com/hanbeon/hanbeon/internal/apitypes"
	"github.com/hanbeon/hanbeon/internal/pay"
)

// judgeUpcoming sees each order that a subscription has written, and the time of its event.
func (s *shop) judgeUpcoming(d *due, order *apitypes.Order, toldAt time.Duration) {
	w := s.w
	if d.announced++; d.announced > 1 || d.subscription == nil {
		w.violate(BilledOnce, "%s was billed again", d.id)
		return
	}
	if d.excluded != "" {
		w.violate(BilledOnce, "%s was billed, though %s", d.id, d.excluded)
	}
	// An amount that had been replaced a week before the order was due cannot be its amount.
	prices := d.subscription.prices
	for len(prices) > 1 && prices[1].set.answered < d.earliest-pay.NoticeDays*day-w.faults.maxSkew {
		prices = prices[1:]
	}
	if !slices.ContainsFunc(prices, func(p price) bool { return p.amount == order.Amount }) {
		w.violate(BilledOnce, "%s was billed for %d, which was not the amount when it was written", d.id, order.Amount)
	}
	if on := order.Collect.On; on < w.date(d.earliest) || w.faults.calm && on > w.date(d.latest) {
		w.violate(BilledOnce, "%s is to be collected on %s, and is due from %s to %s", d.id, on, w.date(d.earliest), w.date(d.latest))
	}
	if sub := d.subscription; d == sub.months[0] && len(sub.gaps) == 0 && sub.made.answered != 0 {
		notice := min(pay.NoticeDays*day, d.latest-w.latestDay(sub.made.answered))
		// A worker may stall between its decision and its event.
		if order.Collect.On < w.date(w.midnight(toldAt-time.Hour)+notice) {
			w.violate(BilledOnce, "%s ends a trial on %s, and the merchant was told only on %s", d.id, order.Collect.On, w.date(toldAt))
		}
	}
}

// judgeMonths runs at the end, when every try has its outcome and every event has come.
func (s *shop) judgeMonths() {
	for _, f := range s.families {
		for _, d := range f.dues {
			order, err := s.w.steady.Orders.Get(background, s.id, d.id)
			if pay.CodeOf(err) != pay.CodeNotFound {
				s.w.must(err)
			}
			if d.subscription != nil && d.excluded == "" {
				s.judgeBilled(d, order)
			}
			if order != nil && d.excluded == "" {
				s.judgeTries(d)
				s.judgeCollected(d, apitypes.NewOrder(order))
			}
		}
	}
}

// judgeBilled checks that a month is billed unless its day came under a pause or after a cancel. order may be nil.
func (s *shop) judgeBilled(d *due, order *pay.Order) {
	w := s.w
	latest := d.latest + w.lateness() + w.lostOfTrial(d.subscription)
	missed := slices.ContainsFunc(d.subscription.gaps, func(g gap) bool {
		return w.latestDay(g.from.answered) < d.earliest && latest <= w.earliestDay(g.to.asked)
	})
	mayBeMissed := slices.ContainsFunc(d.subscription.gaps, func(g gap) bool {
		return w.earliestDay(g.from.asked) < latest && d.earliest <= w.latestDay(g.to.answered)
	})
	switch owed := order != nil && order.Status != pay.OrderCanceled; {
	case missed:
		if w.reach("judge: a month is missed under a pause or a cancel"); owed && !order.IsPaid() && !s.wasEverPaid(d) {
			w.violate(BilledOnce, "%s is owed, though its day came under a pause or after a cancel", d.id)
		}
		if sub := d.subscription; !d.skipped && !sub.refused && sub.cancelAskedAt == 0 && !s.forgottenInPart(d) && !s.wasEverPaid(d) && !d.everStopped {
			w.violate(NothingLost, "%s was missed under a pause, and no event said so", d.id)
		}
	case mayBeMissed:
	case !d.written:
		w.violate(BilledOnce, "%s was due on %s, and the merchant was never told of it", d.id, w.date(d.earliest))
	case !owed && !d.everStopped:
		w.violate(BilledOnce, "%s was due on %s, and is not owed", d.id, w.date(d.earliest))
	default:
		w.reach("judge: a month is billed")
	}
}

func (s *shop) wasEverPaid(d *due) bool {
	return slices.ContainsFunc(s.gateway.ofOrder[d.id], func(c *charge) bool { return c.paidAt != 0 || c.misreported })
}

// failureOf is the code with which the merchant was told that a charge failed, or "".
func (s *shop) failureOf(c *charge) pay.Code {
	if told := s.payments[c.orderID]; told != nil {
		return told.Failure.Code
	}
	return ""
}

// usedUp are the tries of an order that were declined, for something that is the payer's to mend.
func (s *shop) usedUp(d *due) []*charge {
	return slices.DeleteFunc(s.triesOf(d), func(c *charge) bool { return s.failureOf(c) != pay.CodeDeclined || c.decline == setupDecline })
}

// forgottenInPart reports whether a restore may have forgotten some of an order's tries, or lost their events.
func (s *shop) forgottenInPart(d *due) bool {
	return s.w.restoredAt != 0 && d.earliest < s.w.restoredAt
}

// judgeTries checks how many tries an order had and on which days, and that each decline had its event.
func (s *shop) judgeTries(d *due) {
	w, tries, used := s.w, s.triesOf(d), s.usedUp(d)
	if s.forgottenInPart(d) {
		return
	}
	untold := slices.Clone(d.failures)
	for _, c := range used {
		if i := slices.Index(untold, c.decline.reason); i >= 0 {
			untold = slices.Delete(untold, i, i+1)
		} else {
			w.violate(NothingLost, "%s of %s was declined as %s, and the order's events give only %q", c.orderID, d.id, c.decline.reason, d.failures)
		}
	}
	if len(d.restarts) == 0 && len(untold) > 1+len(d.family.cardChanges)+len(d.family.autopayGaps) {
		w.violate(NothingLost, "%s had %d declines, and its merchant was told %q", d.id, len(used), d.failures)
	}
	for i, c := range tries {
		if i > 0 && s.failureOf(tries[i-1]) == pay.CodeNotCharged && tries[i-1].state == pay.ResultAbsent && !tries[i-1].misreportedAt(c.sentAt) {
			if w.reach("judge: a try follows one that was not charged"); c.sentAt < tries[i-1].sentAt+day {
				w.violate(BilledOnce, "%s of %s was sent while %s was still watched", c.orderID, d.id, tries[i-1].orderID)
			}
		}
		declined := slices.DeleteFunc(slices.Clone(used), func(earlier *charge) bool { return earlier.sentAt >= c.sentAt })
		// A new card, or a new day from the merchant, brings a try that is not on the schedule.
		if len(declined) == 0 || len(d.restarts) > 0 || len(d.family.cardChanges) > 0 && d.family.cardChanges[0] < c.sentAt {
			continue
		}
		if n := len(declined); n > len(d.retryDays) || c.sentAt < w.midnight(declined[0].sentAt)+time.Duration(d.retryDays[n-1])*day {
			w.violate(BilledOnce, "%s of %s was sent on %s, after %d declines from %s, with retry days %v", c.orderID, d.id, w.date(c.sentAt), n, w.date(declined[0].sentAt), d.retryDays)
		}
	}
}

// mayBeStopped reports whether anyone asked for something that ends an order's collection, or puts it off.
func (s *shop) mayBeStopped(d *due) bool {
	gaps := d.family.autopayGaps
	if d.subscription != nil {
		gaps = slices.Concat(gaps, d.subscription.gaps)
	}
	return d.everStopped || slices.ContainsFunc(gaps, func(g gap) bool { return g.to.answered+day+s.w.lateness() >= d.earliest })
}

// judgeCollected checks that an order which is still owed had all its tries, and that the merchant knows where it stands.
func (s *shop) judgeCollected(d *due, order apitypes.Order) {
	w, card := s.w, d.family.card
	if tries := s.gateway.ofOrder[d.id]; w.faults.calm && !s.mayBeStopped(d) && len(tries) > 0 && tries[0].automatic && s.isPlainFirstTry(tries[0], d) && len(d.failures) == 0 {
		// One that is registered in the evening of its day is tried in the morning.
		if w.reach("judge: a first try with nothing in its way"); tries[0].sentAt > d.latest+day+12*time.Hour+time.Minute {
			w.violate(BilledOnce, "%s was due on %s, and was first tried on %s", d.id, w.date(d.latest), w.date(tries[0].sentAt))
		}
	}
	if order.Status != pay.OrderReady || order.Collection == nil || s.wasEverPaid(d) {
		return
	}
	status := order.Collection.Status
	switch {
	case status == pay.CollectionScheduled || status == pay.CollectionRetrying || status == pay.CollectionDone:
		w.violate(BilledOnce, "%s is owed, and its collection is still %s after weeks", d.id, status)
	case s.forgottenInPart(d):
	case status == pay.CollectionNeedsCard && len(d.failures) == 0, status != pay.CollectionNeedsCard && !d.ended && d.announced+len(d.restarts) > 0:
		w.violate(NothingLost, "the collection of %s is %s, and no event said so", d.id, status)
	}
	noCard := card == nil || card.dead.code != "" || card.toldDeadAt > card.revived.asked
	switch used := len(s.usedUp(d)); {
	case s.mayBeStopped(d), noCard && status == pay.CollectionNeedsCard, status == pay.CollectionExhausted && s.forgottenInPart(d):
	case status != pay.CollectionExhausted || used <= len(d.retryDays):
		w.violate(BilledOnce, "%s is owed and %s after %d declines, with retry days %v, and nobody stopped it", d.id, status, used, d.retryDays)
	default:
		w.reach("judge: an order had all its tries")
	}
}
