package pay

import (
	"cmp"
	"strconv"
	"time"
)

const (
	// receiptPatience makes a receipt that differs from its cash alarm on the third day.
	receiptPatience = 2 * day
	// The tax office gives its verdict within two working days. A receipt is looked up daily from then, for a week at most.
	verdictWait = 2 * day
	verdictLife = 7 * day
	// windowPatience is how long a gateway is given to reduce its window's receipt by itself.
	windowPatience = day
)

// The events of a cash receipt.
const (
	EventReceiptIssued   EventType = "cash_receipt.issued"
	EventReceiptReduced  EventType = "cash_receipt.reduced"
	EventReceiptCanceled EventType = "cash_receipt.canceled"
	EventReceiptFailed   EventType = "cash_receipt.failed"
)

// The history of a cash receipt.
const (
	// EntryCashReceipt is a change at the gateway. Its Result is the type of its event.
	EntryCashReceipt EntryKind = "cash_receipt"
	// EntryReceiptAsked is a number that was given after the money moved. The line does not hold the number.
	EntryReceiptAsked EntryKind = "receipt_asked"
)

// Why a cash receipt failed, besides CodeUnsupported.
const (
	CodeReceiptRefused  Code = "receipt_refused"
	CodeReceiptRejected Code = "receipt_rejected"
	CodeReceiptNoNumber Code = "receipt_needs_number"
)

// CashReceipt is the cash receipt (현금영수증) of one payment, or of one order's desk payments.
//
// It has a goal, Kept, and at most one Issue at the gateway. Each step makes one send that brings the two closer: an
// issue, or a cancel of all or part of it. A send is stored first, and no other begins until its outcome is known.
// The ids of sends follow from the record's id, so that a restored table which has forgotten a send repeats its id.
type CashReceipt struct {
	Stored
	Work
	AccountRef
	ID string `json:"id"`
	// PaymentID is empty for the desk's.
	PaymentID  string    `json:"payment,omitempty"`
	OrderIDs   []string  `json:"orders"`
	CustomerID string    `json:"customer,omitempty"`
	CreatedAt  time.Time `json:"created"`
	ReceiptGoal
	Holder ReceiptHolder `json:"holder,omitzero"`
	// Unwanted is set if the order's latest desk payment is to have no receipt.
	Unwanted bool `json:"unwanted,omitempty"`

	// Issue is the one receipt that is live at the gateway, or is being issued.
	Issue *ReceiptIssue `json:"issue,omitempty"`
	// Send is the request whose outcome is not known yet.
	Send *ReceiptSend `json:"send,omitempty"`
	// Ended counts Hanbeon's issues that are over. SpentKeys counts the keys that a gateway has turned down.
	Ended     int `json:"ended,omitempty"`
	SpentKeys int `json:"spent_keys,omitempty"`
	// LostKey is that of a cancel which got no answer, and was then refused or ended by an operator. It may yet arrive.
	LostKey string `json:"lost_key,omitempty"`
	// EndedInWindow names a window's receipt that Hanbeon or an operator ended, which a lookup may go on showing.
	EndedInWindow string `json:"ended_in_window,omitempty"`
	// Forgotten is set from the hold after a restore until it is known whether the table has forgotten an issue.
	Forgotten forgottenIssue `json:"forgotten,omitempty"`
	// CashUnknown is set while a restore has lost its payment, and the gateway may still have the money.
	CashUnknown bool `json:"cash_unknown,omitempty"`

	// Failure stops all sends until the cash or the number changes, or an operator acts.
	Failure *Error `json:"failure,omitempty"`
	// PendingReason is the latest reason why nothing could be done.
	PendingReason string `json:"last_word,omitempty"`
	// BehindSince is set while the receipt differs from its goal.
	BehindSince time.Time `json:"behind_since,omitzero"`
	// ChangedAt is the last change at the gateway. CheckAt is when a lookup is to confirm it.
	ChangedAt time.Time `json:"changed,omitzero"`
	CheckAt   time.Time `json:"check,omitzero"`
	// DismissedFor is the cash for which an operator said that the receipt is kept outside Hanbeon.
	DismissedFor *Cash `json:"dismissed_for,omitempty"`

	announced []EventType
}

// ReceiptGoal is what a receipt's payment or order says.
type ReceiptGoal struct {
	Name string `json:"name"`
	// Paid is the cash that came, and Kept what refunds have left of it.
	Paid   Cash      `json:"paid_cash,omitzero"`
	Kept   Cash      `json:"kept,omitzero"`
	PaidAt time.Time `json:"paid,omitzero"`
	// Refunding is set while a refund is on its way.
	Refunding bool `json:"refunding,omitempty"`
}

// ReceiptIssue is one receipt at the gateway.
type ReceiptIssue struct {
	GatewayOrderID string `json:"gateway_order"`
	ReceiptSlip
	// Window is set if the gateway's window issued it.
	Window bool         `json:"window,omitempty"`
	Type   ReceiptType  `json:"type,omitempty"`
	From   NumberSource `json:"from,omitempty"`
	// Left is zero until it is known to be issued.
	Left     Cash      `json:"left,omitzero"`
	IssuedAt time.Time `json:"issued,omitzero"`
	// Days are those on which Hanbeon sent something about it.
	Days      []Day `json:"days,omitempty"`
	Confirmed bool  `json:"confirmed,omitempty"`
	// Outdated says that it must be canceled whole: its number has been replaced, or the window issued one too.
	Outdated bool `json:"outdated,omitempty"`
}

// ReceiptStatus is where a cash receipt stands.
type ReceiptStatus string

// The statuses of a cash receipt. They follow from its other fields.
const (
	CashReceiptPending   ReceiptStatus = "pending"
	CashReceiptUnknown   ReceiptStatus = "unknown"
	CashReceiptIssued    ReceiptStatus = "issued"
	CashReceiptCanceled  ReceiptStatus = "canceled"
	CashReceiptFailed    ReceiptStatus = "failed"
	CashReceiptDismissed ReceiptStatus = "dismissed"
)

// Status says where the receipt stands.
func (r *CashReceipt) Status() ReceiptStatus {
	switch {
	case r.Send != nil && r.PendingReason != "":
		return CashReceiptUnknown
	case r.DismissedFor != nil:
		return CashReceiptDismissed
	case r.Failure != nil:
		return CashReceiptFailed
	case r.Send != nil || r.behind():
		return CashReceiptPending
	case r.Issue != nil:
		return CashReceiptIssued
	}
	return CashReceiptCanceled
}

type receiptPhase string

const (
	noReceipt        receiptPhase = "none"
	receiptIssuing   receiptPhase = "issuing"
	receiptLive      receiptPhase = "live"
	receiptCanceling receiptPhase = "canceling"
)

func (r *CashReceipt) phase() receiptPhase {
	switch {
	case r.Issue == nil:
		return noReceipt
	case r.Send == nil:
		return receiptLive
	case r.Send.Cancel:
		return receiptCanceling
	}
	return receiptIssuing
}

// CashReceiptRules let an issue begin only from a stored record that has none.
var CashReceiptRules Rules[CashReceipt] = StatusRules[CashReceipt, receiptPhase]{
	Status: (*CashReceipt).phase,
	Transitions: Transitions[receiptPhase]{
		"":               {noReceipt},
		noReceipt:        {receiptIssuing, receiptLive},
		receiptIssuing:   {noReceipt, receiptLive},
		receiptLive:      {noReceipt, receiptCanceling},
		receiptCanceling: {noReceipt, receiptLive},
	},
	Invariants: []Invariant[CashReceipt]{
		{"a send is about an issue", func(r *CashReceipt) bool { return r.Send == nil || r.Issue != nil }},
		{"a receipt that is issued has something left", func(r *CashReceipt) bool {
			return r.Issue == nil || (r.phase() == receiptIssuing) == (r.Issue.Left.Amount == 0)
		}},
		{"a cancel takes no more than is left", func(r *CashReceipt) bool {
			return r.phase() != receiptCanceling || r.Send.Amount > 0 && r.Send.Amount <= r.Issue.Left.Amount
		}},
	},
}

// PaymentReceiptID is the id of a payment's cash receipt.
func PaymentReceiptID(paymentID string) string { return DerivedID("cash receipt", paymentID) }

// ReceiptID is the id of the payment's cash receipt. An attached charge keeps the one that it had before the restore,
// so it gets that record if it survived, and otherwise repeats the ids of its sends.
func (p *Payment) ReceiptID() string { return PaymentReceiptID(cmp.Or(p.ForgottenID(), p.ID)) }

// DeskReceiptID is the id of the cash receipt for an order's desk payments.
func DeskReceiptID(merchantID, orderID string) string {
	return DerivedID("desk cash receipt", merchantID, orderID)
}

// ReceiptGoal is what the payment's cash receipt must follow.
func (p *Payment) ReceiptGoal() ReceiptGoal {
	return ReceiptGoal{Name: p.Name(), Paid: Cash{p.Amount, p.TaxFreeAmount()}, Kept: p.CashKept(), PaidAt: p.PaidAt, Refunding: p.refundInFlight() != nil}
}

// ReceiptGoal is what the cash receipt for the order's desk payments must follow.
func (o *Order) ReceiptGoal() ReceiptGoal {
	return ReceiptGoal{Name: o.Name, Paid: Cash{o.Amount, o.TaxFreeAmount}, Kept: o.DeskCash(), PaidAt: o.PaidAt}
}

// Live is what stands at the gateway, as far as Hanbeon knows.
func (r *CashReceipt) Live() Cash {
	if r.Issue == nil {
		return Cash{}
	}
	return r.Issue.Left
}

func (r *CashReceipt) behind() bool {
	switch issue := r.Issue; {
	case r.DismissedFor != nil:
		return *r.DismissedFor != r.Kept
	case r.CashUnknown:
		return true
	case issue == nil:
		return r.Kept.Amount > 0
	case issue.Outdated:
		return true
	case issue.Window:
		// A gateway reduces its own receipt when it accepts a refund, which is days before a deposit's is paid out.
		return issue.Left.Amount != r.Kept.Amount && !r.Refunding
	}
	return r.Issue.Left != r.Kept
}

// Follow takes a new goal.
func (r *CashReceipt) Follow(goal ReceiptGoal) {
	if r.Unwanted {
		goal.Kept = Cash{}
	}
	if goal.Kept != r.Kept {
		r.Failure = nil
	}
	r.ReceiptGoal, r.CashUnknown = goal, false
}

// FollowPayment takes the goal of a payment whose ReceiptID is this receipt's.
func (r *CashReceipt) FollowPayment(p *Payment) {
	if r.PaymentID != p.ID {
		r.PaymentID, r.OrderIDs, r.CustomerID = p.ID, p.OrderIDs(), p.CustomerID()
	}
	r.Follow(p.ReceiptGoal())
}

// LeaveUndonePayment makes a receipt unwanted if a restore has left it following another desk payment than its order's, and
// reports whether that is news. Its number came with a payment that was undone, which may have been another person's.
func (r *CashReceipt) LeaveUndonePayment(o *Order) bool {
	missed := !r.Unwanted && r.Rev > 0 && o.PaidOutside() && !r.PaidAt.Equal(o.PaidAt)
	r.Unwanted = r.Unwanted || missed
	return missed
}

// FollowLostCharge takes a lookup of the charge whose payment a restore has lost. If its money has all gone back, there
// is nothing to attach and no receipt is due. "No such charge" proves nothing, since the payment had the ids that find it.
func (r *CashReceipt) FollowLostCharge(lookup GatewayResult) {
	if lookup.canceledInFull() || lookup.Kind == ResultIssued || lookup.Kind == ResultDeclined {
		r.Follow(ReceiptGoal{Name: r.Name, Paid: r.Paid, PaidAt: r.PaidAt})
	} else {
		r.CashUnknown = true
	}
}

// SetHolder replaces whom the receipt is for, and takes up a receipt that had failed or was dismissed.
func (r *CashReceipt) SetHolder(holder ReceiptHolder) {
	r.Holder, r.Unwanted, r.Failure, r.DismissedFor = holder, false, nil, nil
	if r.Issue != nil {
		r.Issue.Outdated = true
	}
}

// TakesNumber reports whether a number that the desk gives changes the receipt. same says that it is the holder's.
// Unless the desk insists, it outranks neither a number that the payer typed nor an operator's dismissal.
func (r *CashReceipt) TakesNumber(same, insists bool) bool {
	fromPayer := r.Holder.From == NumberFromPayer
	if r.Issue != nil {
		fromPayer, same = r.Issue.From == NumberFromPayer, same && (!r.Issue.Window || r.Issue.Outdated)
	}
	switch {
	case r.DismissedFor != nil:
		return insists
	case r.Failure != nil:
		return true
	}
	return !same && (insists || !fromPayer)
}

// KeepsNumberInVain reports whether the record has a number that no receipt needs: none is live, or about to be.
func (r *CashReceipt) KeepsNumberInVain() bool {
	return r.Holder.SealedNumber != "" && r.Issue == nil && (r.Kept.Amount == 0 || r.Failure != nil || r.DismissedFor != nil)
}

// ForgetNumber removes the personal data.
func (r *CashReceipt) ForgetNumber() { r.Holder = ReceiptHolder{} }

// Wake follows a change from outside the receipt's own steps. A send that is on its way keeps its due time.
func (r *CashReceipt) Wake(now time.Time) {
	if r.NoteBehind(now); r.Send == nil {
		r.DueAt, r.Attempts = now, 0
	}
}

// NoteBehind starts or stops the clock of the alarm.
func (r *CashReceipt) NoteBehind(now time.Time) {
	if r.behind() {
		r.BehindSince = earliest(r.BehindSince, now)
	} else if r.BehindSince = (time.Time{}); r.Send == nil {
		r.Failure = nil
	}
}

// Rest ends a step that began no send. The next is due at a time, if that is set, or when a check is.
func (r *CashReceipt) Rest(until, now time.Time) {
	r.NoteBehind(now)
	r.DueAt, r.Attempts, r.PendingReason = earliest(until, r.CheckAt), 0, ""
}

// Postpone ends a step that could do nothing yet.
func (r *CashReceipt) Postpone(reason string, now time.Time, t Timing) {
	r.NoteBehind(now)
	r.PendingReason, r.DueAt = Clip(reason, 200), t.backoff(now, cmp.Or(r.BehindSince, r.CreatedAt), r.Attempts)
	r.Attempts++
}

// Fail stops the receipt until something changes.
func (r *CashReceipt) Fail(failure *Error) {
	r.Failure = failure
	r.announced = append(r.announced, EventReceiptFailed)
}

// Announced gives the events that the next commit must have, once.
func (r *CashReceipt) Announced() (events []EventType) {
	events, r.announced = r.announced, nil
	return events
}

func (r *CashReceipt) nextOrderID() string {
	return r.ID + "N" + strconv.Itoa(r.Ended+1)
}

// Stuck says how the receipt counts toward an alarm, or is nil if it equals its cash.
func (r *CashReceipt) Stuck(t Timing) *Stuck {
	switch {
	case r.Send != nil:
		return r.StuckSince(r.AccountRef, StuckOperator, r.Send.FirstAt, t.lease()+t.Of(stuckAfter),
			"a request about the cash receipt has no known outcome: "+cmp.Or(r.PendingReason, "-"))
	case r.BehindSince.IsZero():
		return nil
	case r.DismissedFor != nil:
		return r.StuckSince(r.AccountRef, StuckOperator, r.BehindSince, t.Of(receiptPatience), "the cash has changed since its receipt was left to be kept by hand")
	}
	why := cmp.Or(r.PendingReason, "-")
	if r.Failure != nil {
		why = r.Failure.Message
	}
	return r.StuckSince(r.AccountRef, StuckOperator, r.BehindSince, t.Of(receiptPatience), "the cash receipt differs from the cash that is kept: "+why)
}
