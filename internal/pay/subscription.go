package pay

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// SubscriptionStatus is where a subscription stands.
type SubscriptionStatus string

// The statuses of a subscription.
const (
	SubscriptionActive   SubscriptionStatus = "active"
	SubscriptionPaused   SubscriptionStatus = "paused"
	SubscriptionCanceled SubscriptionStatus = "canceled"
	// SubscriptionEnded is one whose ends_on has passed.
	SubscriptionEnded SubscriptionStatus = "ended"
)

// The events of a subscription.
const (
	// EventOrderUpcoming reports that a subscription has written an order.
	EventOrderUpcoming EventType = "order.upcoming"
	// EventOrderCanceled reports that a subscription has canceled an order of its own.
	EventOrderCanceled        EventType = "order.canceled"
	EventSubscriptionPaused   EventType = "subscription.paused"
	EventSubscriptionResumed  EventType = "subscription.resumed"
	EventSubscriptionCanceled EventType = "subscription.canceled"
	EventSubscriptionEnded    EventType = "subscription.ended"
	// EventSubscriptionSkipped reports a month that fell due under a pause, and will never be billed.
	EventSubscriptionSkipped EventType = "subscription.skipped"
	// EventSubscriptionOverlap reports a first order that is not collected, since another order may be the same bill.
	EventSubscriptionOverlap EventType = "subscription.overlap"
	// EventSubscriptionIDTaken reports a month that is not billed, since another order has its id.
	EventSubscriptionIDTaken EventType = "subscription.id_taken"
)

// Why a request about a subscription was refused.
const (
	CodeSubscriptionDiffers  Code = "subscription_differs"
	CodeSubscriptionOverlaps Code = "subscription_overlaps"
)

// subscriptionPatience is how long a step may wait before it alarms. Every subscription of a billing day is due at
// one midnight, and they take their turns.
const subscriptionPatience = 3 * time.Hour

// Subscription bills a customer every month, or every few months. It only writes orders, and collection charges them.
//
// A month's order has an id made of the subscription's id and the month. An id is used once, so no crash, race or
// change of day can bill a month twice.
//
// subscription_calendar.go says when each order is written and due. subscription_stop.go says how a pause or a
// cancel keeps its orders from being charged.
type Subscription struct {
	Stored
	Work
	MerchantID string `json:"merchant"`
	ID         string `json:"id"`
	SubscriptionTerms
	Status     SubscriptionStatus `json:"status"`
	CreatedAt  time.Time          `json:"created"`
	CanceledAt time.Time          `json:"canceled,omitzero"`
	// ResumeOn, if set, is the day on which a pause ends by itself.
	ResumeOn Day `json:"resume_on,omitempty"`
	// Changes counts amendments, pauses and resumes. Unlike the revision, it does not rise with each month's work.
	Changes int `json:"changes,omitempty"`
	// FirstTerms is a digest of the terms that it was created with, so that a late repeat of that request is known.
	FirstTerms string         `json:"first_terms"`
	Overlap    AllowedOverlap `json:"overlap,omitzero"`
	Calendar   Calendar       `json:"calendar"`
	Stops      PendingStops   `json:"stops,omitzero"`
	// RecheckAt, if set, is when the first order is compared with the customer's other orders for the last time.
	RecheckAt time.Time `json:"recheck,omitzero"`
	// TakenMonths were not billed, since other orders had their ids. They alarm from TakenAt.
	TakenMonths []Month   `json:"taken,omitempty"`
	TakenAt     time.Time `json:"taken_at,omitzero"`
	// LastFirstTry is the order whose first try began last, and the day on which it did.
	LastFirstTry MonthDay `json:"first_try,omitzero"`
}

// SubscriptionTransitions lets an ended subscription be canceled, since its last orders may still be collected.
var SubscriptionTransitions = Transitions[SubscriptionStatus]{
	"":                   {SubscriptionActive},
	SubscriptionActive:   {SubscriptionPaused, SubscriptionCanceled, SubscriptionEnded},
	SubscriptionPaused:   {SubscriptionActive, SubscriptionCanceled, SubscriptionEnded},
	SubscriptionEnded:    {SubscriptionCanceled},
	SubscriptionCanceled: {},
}

// SubscriptionRules are checked on every commit of a subscription.
var SubscriptionRules = StatusRules[Subscription, SubscriptionStatus]{
	Status:      func(s *Subscription) SubscriptionStatus { return s.Status },
	Transitions: SubscriptionTransitions,
	Invariants: []Invariant[Subscription]{
		{"a live subscription has a next step", func(s *Subscription) bool { return !s.Live() || !s.DueAt.IsZero() }},
		{"its next month is after every month that it has billed", func(s *Subscription) bool { return s.Calendar.Next.Month > s.Calendar.LastWritten }},
		{"only a paused subscription has a day to resume on", func(s *Subscription) bool { return s.ResumeOn == "" || s.Status == SubscriptionPaused }},
	},
}

// NewSubscription takes normalized terms. Its first order is due on StartsOn.
func NewSubscription(merchantID, id string, terms SubscriptionTerms, overlap AllowedOverlap, now time.Time) (*Subscription, error) {
	today := DayOf(now)
	if err := checkDayAhead("starts_on", terms.StartsOn, today); err != nil {
		return nil, err
	}
	s := &Subscription{
		MerchantID: merchantID, ID: id, SubscriptionTerms: terms, Status: SubscriptionActive, CreatedAt: now,
		FirstTerms: terms.digest(), Overlap: overlap, Calendar: Calendar{Next: terms.firstDate(), ChangedOn: today},
	}
	if len(s.NextCharges(now, 1)) == 0 {
		return nil, Invalid("skip_months", "leaves no month to bill")
	}
	s.schedule()
	return s, nil
}

// Live reports whether the subscription may write more orders.
func (s *Subscription) Live() bool {
	return s.Status == SubscriptionActive || s.Status == SubscriptionPaused
}

// OrderID is the id of a month's order.
func (s *Subscription) OrderID(month Month) string {
	return s.ID + "-" + strings.Replace(string(month), "-", "", 1)
}

// MonthOfOrder is the month of one of the subscription's orders.
func MonthOfOrder(orderID string) Month {
	digits := orderID[max(0, len(orderID)-len("YYYYMM")):]
	return Month(digits[:min(4, len(digits))] + "-" + digits[min(4, len(digits)):])
}

// CheckRepeat refuses normalized terms that are neither the present ones nor those that created the subscription.
func (s *Subscription) CheckRepeat(terms SubscriptionTerms) error {
	if field := s.Differs(terms); field != "" && terms.digest() != s.FirstTerms {
		return &Error{Code: CodeSubscriptionDiffers, Field: field, Message: "the subscription exists with another value; PATCH changes it"}
	}
	return nil
}

func (s *Subscription) refuseUnlessLive() error {
	if !s.Live() {
		return Errorf(CodeWrongStatus, "subscription %s is %s", s.ID, s.Status)
	}
	return nil
}

// Amend changes the terms of the orders that are not written yet, and reports whether it changed anything.
// Like Pause, Resume and Cancel, it must follow every step that Advance has for today.
func (s *Subscription) Amend(terms SubscriptionTerms, today Day) (changed bool, err error) {
	if err := s.refuseUnlessLive(); err != nil {
		return false, err
	}
	if terms, err = terms.Normalized(); err != nil || s.Differs(terms) == "" {
		return false, err
	}
	if err := s.checkAmendment(terms, today); err != nil {
		return false, err
	}
	before := s.SubscriptionTerms
	s.SubscriptionTerms = terms
	s.changed(today)
	s.moveNextDate(before, today)
	// Skipping a month is how the merchant says that the other order is that month's bill.
	s.TakenMonths = slices.DeleteFunc(s.TakenMonths, s.skips)
	s.schedule()
	return true, nil
}

func (s *Subscription) changed(today Day) { s.Calendar.ChangedOn, s.Changes = today, s.Changes+1 }

func (s *Subscription) checkAmendment(terms SubscriptionTerms, today Day) error {
	switch {
	case terms.CustomerID != s.CustomerID:
		return Invalid("customer_id", "cannot be changed")
	case terms.EndsOn != s.EndsOn && terms.EndsOn != "" && terms.EndsOn < today:
		return Invalid("ends_on", "must not be past")
	case terms.StartsOn != s.StartsOn && s.Calendar.Last.Month != "":
		return Invalid("starts_on", "cannot be changed now: the first order is written, or its day has passed")
	case terms.StartsOn != s.StartsOn:
		return checkDayAhead("starts_on", terms.StartsOn, today)
	}
	// Accepting these in silence would charge the payer what the merchant has just said not to.
	for _, order := range s.Calendar.Written {
		switch {
		case order.CollectOn < today:
		case slices.Contains(terms.SkipMonths, order.Month) && !s.skips(order.Month):
			return Invalid("skip_months", "names %s, whose order is written: cancel order %s instead", order.Month, s.OrderID(order.Month))
		case terms.Amounts[order.Month] != 0 && terms.Amounts[order.Month] != s.Amounts[order.Month]:
			return Invalid("amounts", "names %s, whose order is written: amend order %s instead", order.Month, s.OrderID(order.Month))
		}
	}
	return nil
}

// IDTaken follows a step that was to write a month's order, and found another order under its id.
func (s *Subscription) IDTaken(month Month, now time.Time) {
	s.Calendar.Written = slices.DeleteFunc(s.Calendar.Written, func(order WrittenOrder) bool { return order.Month == month })
	if s.Calendar.FirstWritten == month {
		s.Calendar.FirstWritten, s.Calendar.LastWritten = "", ""
	}
	if len(s.TakenMonths) == 0 {
		s.TakenAt = now
	}
	s.TakenMonths = append(s.TakenMonths[max(0, len(s.TakenMonths)-maxNamedMonths+1):], month)
	s.schedule()
}

// schedule sets the time of the next step. A subscription with nothing due is not read again until then.
func (s *Subscription) schedule() {
	var calendar time.Time
	if s.Live() {
		calendar = s.nextStepOn().Start()
	}
	s.DueAt = earliest(calendar, s.Stops.DueAt, s.RecheckAt)
}

// Stuck says how the subscription counts toward an alarm, or is nil if it has nothing left to do.
func (s *Subscription) Stuck(t Timing) *Stuck {
	ref := AccountRef{MerchantID: s.MerchantID}
	switch {
	case len(s.TakenMonths) > 0:
		return s.StuckSince(ref, StuckCollection, s.TakenAt, 0, fmt.Sprintf("the subscription did not bill a month, since another order has the id %s", s.OrderID(s.TakenMonths[0])))
	case s.DueAt.IsZero():
		return nil
	}
	return s.StuckSince(ref, StuckCollection, s.DueAt, t.Of(subscriptionPatience), "the subscription's next step is overdue")
}

// clone is a copy that can be changed without changing s.
func (s *Subscription) clone() *Subscription {
	c := *s
	c.Amounts, c.TakenMonths = maps.Clone(s.Amounts), slices.Clone(s.TakenMonths)
	c.Calendar.Written, c.Stops.Cancels = slices.Clone(s.Calendar.Written), slices.Clone(s.Stops.Cancels)
	return &c
}
