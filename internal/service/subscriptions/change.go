package subscriptions

import (
	"context"
	"time"

	"github.com/hanbeon/hanbeon/internal/pay"
)

// Amend changes the terms of the orders that are not written yet. Steps that are overdue are taken first, on the
// old terms, so an outage does not change what an amendment applies to.
func (s *Service) Amend(ctx context.Context, merchantID, id string, amend func(*pay.SubscriptionTerms)) (*Shown, error) {
	return s.change(ctx, merchantID, id, func(sub *pay.Subscription, today pay.Day) error {
		before, terms := *sub, sub.SubscriptionTerms
		amend(&terms)
		if changed, err := sub.Amend(terms, today); err != nil || !changed {
			return err
		}
		switch roster, err := s.refuseNewOverlap(ctx, &before, sub); {
		case err != nil:
			return err
		case roster != nil:
			return s.table.Save(ctx, sub, roster)
		}
		return s.table.Save(ctx, sub)
	})
}

// PreviewAmendment gives the answer or the refusal of Amend, and writes nothing.
func (s *Service) PreviewAmendment(ctx context.Context, merchantID, id string, amend func(*pay.SubscriptionTerms)) (*Shown, error) {
	shown, err := s.Get(ctx, merchantID, id)
	if err != nil {
		return nil, err
	}
	now := s.table.Now()
	today := pay.DayOf(now)
	var overdue []pay.PlannedCharge
	for step, advanced := shown.Advance(today, today); advanced; step, advanced = shown.Advance(today, today) {
		if step.Charge != nil {
			step.Charge.On = max(step.Charge.On, pay.NextDayForTries(now))
			overdue = append(overdue, *step.Charge)
		}
	}
	before, terms := *shown.Subscription, shown.SubscriptionTerms
	amend(&terms)
	if _, err := shown.Amend(terms, today); err != nil {
		return nil, err
	}
	if _, err := s.refuseNewOverlap(ctx, &before, shown.Subscription); err != nil {
		return nil, err
	}
	all := append(overdue, shown.NextCharges(now, maxNextCharges)...)
	shown.Unwritten = all[:min(len(all), maxNextCharges-len(shown.Written))]
	return shown, nil
}

// Resume ends a pause. For an active subscription it changes nothing.
func (s *Service) Resume(ctx context.Context, merchantID, id string) (*Shown, error) {
	return s.change(ctx, merchantID, id, func(sub *pay.Subscription, today pay.Day) error {
		if sub.Status == pay.SubscriptionActive {
			return nil
		}
		if err := sub.Resume(today); err != nil {
			return err
		}
		return s.commitStep(ctx, s.table.Begin(), sub, pay.SubscriptionStep{Event: pay.EventSubscriptionResumed})
	})
}

// change lets commit change a subscription that is up to date, and then writes any order that has become due.
func (s *Service) change(ctx context.Context, merchantID, id string, commit func(*pay.Subscription, pay.Day) error) (*Shown, error) {
	var sub *pay.Subscription
	committed := false
	err := s.table.Decide(ctx, func() (err error) {
		if sub, err = s.find(ctx, merchantID, id); err != nil {
			return err
		}
		today := pay.DayOf(s.table.Now())
		if err := s.catchUp(ctx, sub, today, today); err != nil || committed {
			return err
		}
		if err := commit(sub, today); err != nil {
			return err
		}
		committed = true
		return s.catchUp(ctx, sub, today, today)
	})
	if err != nil {
		return nil, err
	}
	return s.show(ctx, sub)
}

// Pause stops new orders and the collection of overdue ones. When it answers, no new charge can begin.
func (s *Service) Pause(ctx context.Context, merchantID, id string, resumeOn pay.Day) (*Shown, error) {
	return s.stop(ctx, merchantID, id, pay.EventSubscriptionPaused, func(sub *pay.Subscription, now time.Time) error {
		return sub.Pause(resumeOn, now, s.table.Timing)
	})
}

// Cancel ends a subscription. When it answers, no new charge can begin. It is safe to repeat.
func (s *Service) Cancel(ctx context.Context, merchantID, id string) (*Shown, error) {
	return s.stop(ctx, merchantID, id, pay.EventSubscriptionCanceled, func(sub *pay.Subscription, now time.Time) error {
		sub.Cancel(now, s.table.Timing)
		return nil
	})
}

// CancelAllOf cancels a customer's live subscriptions.
func (s *Service) CancelAllOf(ctx context.Context, merchantID, customerID string) error {
	subs, err := s.Live(ctx, merchantID, customerID)
	for i := 0; i < len(subs) && err == nil; i++ {
		_, err = s.Cancel(ctx, merchantID, subs[i].ID)
	}
	return err
}

// AnyOf reports whether a customer has ever had a subscription.
func (s *Service) AnyOf(ctx context.Context, merchantID, customerID string) (bool, error) {
	_, subs, err := s.roster(ctx, merchantID, customerID)
	return len(subs) > 0, err
}
