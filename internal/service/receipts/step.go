package receipts

import (
	"context"
	"errors"
	"fmt"

	"github.com/hanbeon/hanbeon/internal/gateway"
	"github.com/hanbeon/hanbeon/internal/pay"
	"github.com/hanbeon/hanbeon/internal/service/deadline"
	"github.com/hanbeon/hanbeon/internal/service/merchant"
	"github.com/hanbeon/hanbeon/internal/storage/records"
)

// Work takes a cash receipt's next step, if one is due. Whoever writes the receipt meanwhile makes it due again.
func (s *Service) Work(ctx context.Context, id string) error {
	r, err := records.Take[pay.CashReceipt](ctx, s.table, id)
	if err != nil || r == nil {
		return err
	}
	st := step{Service: s, r: r, restored: s.merchants.RestoredTable != ""}
	if st.account, err = s.merchants.ConnectTo(ctx, r.AccountRef); err != nil {
		return err
	}
	if err := st.readGoal(ctx); err != nil {
		return records.IgnoreLost(err)
	}
	return records.IgnoreLost(st.take(ctx))
}

// step is one step of one receipt: its lookups, and at most one send.
type step struct {
	*Service
	r       *pay.CashReceipt
	account *merchant.Connection
	// charge is how to find the receipt's payment at the gateway. It is zero for the desk's.
	charge   pay.Ref
	restored bool
}

// readGoal reads the cash again, so that no send is made for cash that has since gone back.
func (s *step) readGoal(ctx context.Context) error {
	if s.r.PaymentID != "" {
		return s.readPayment(ctx)
	}
	order, err := records.Get[pay.Order](ctx, s.table, records.OrderKey(s.r.MerchantID, s.r.OrderIDs[0]))
	if err != nil || order == nil {
		return err
	}
	// Either may be the one that a restore left behind. Verify finds out which, and the hold sends nothing meanwhile.
	if held, err := s.merchants.Held(ctx); err != nil || held && !s.r.PaidAt.Equal(order.PaidAt) {
		return err
	}
	s.r.LeaveUndonePayment(order)
	s.r.Follow(order.ReceiptGoal())
	return nil
}

func (s *step) take(ctx context.Context) error {
	r := s.r
	if r.CashUnknown && r.DismissedFor == nil {
		r.Postpone(reasonPaymentLost, s.table.Now(), s.timing)
		return s.save(ctx, r)
	}
	if r.Send != nil {
		if r.ApplyLookupOfSend(s.lookUp(ctx, s.issueRef()), s.table.Now(), s.timing) {
			return s.send(ctx, r.Send)
		}
		return s.save(ctx, r)
	}
	if isHeld, err := s.merchants.Held(ctx); err != nil {
		return err
	} else if isHeld {
		r.SeekForgotten()
	}
	changed, unanswered := s.lookFirst(ctx)
	if changed {
		r.Wake(s.table.Now())
		return s.save(ctx, r)
	}
	if unanswered != nil && r.NeedsAnswers() {
		r.Postpone(fmt.Sprintf("the last %s was %s: %v", pay.FromLookup, "unknown", unanswered.Code+" "+unanswered.Message), s.table.Now(), s.timing)
		return s.save(ctx, r)
	}
	rules := s.account.Client.Capabilities().Receipts
	can := pay.ReceiptAbility{Parts: rules.Parts, NeedsID: rules.NeedsID, CannotIssue: cannotIssue(s.account, r.Holder, r.Kept, r.PaymentID != "")}
	send, waitUntil := r.NextSend(can, s.table.Now(), s.timing)
	if send != nil {
		return s.send(ctx, send)
	}
	r.Rest(waitUntil, s.table.Now())
	if err := s.dropNumberIfDone(ctx, r); err != nil {
		return err
	}
	return s.save(ctx, r)
}

// lookFirst makes the lookups that must come before a send, and those of a check that is due.
func (s *step) lookFirst(ctx context.Context) (changed bool, unanswered *pay.ReceiptResult) {
	r, now, settled := s.r, s.table.Now(), true
	note := func(found pay.ReceiptResult) pay.ReceiptResult {
		if found.Outcome == pay.ReceiptUnknown {
			unanswered = &found
		}
		settled = settled && found.Outcome != pay.ReceiptUnknown && !found.Pending
		return found
	}
	if r.LooksAtOwn(s.restored, now, s.timing) {
		if ref := r.OwnRef(s.restored, now); r.ApplyOwn(ref, note(s.lookUp(ctx, ref)), now, s.timing) {
			if s.restored {
				r.SeekForgotten()
			}
			return true, nil
		}
	}
	if r.LooksAtWindow(now, s.timing) {
		if ref := s.windowRef(); r.ApplyWindow(ref.GatewayOrderID, note(s.lookUp(ctx, ref)), now, s.timing) {
			return true, nil
		}
	}
	r.Checked(settled, now, s.timing)
	r.NoteBehind(now)
	return false, unanswered
}

func (s *step) windowRef() pay.ReceiptRef {
	return pay.ReceiptRef{GatewayOrderID: s.charge.GatewayOrderID, Window: new(s.charge)}
}

// issueRef is how to find or cancel the receipt's issue, whoever made it.
func (s *step) issueRef() pay.ReceiptRef {
	if !s.r.Issue.Window {
		return s.r.OwnRef(s.restored, s.table.Now())
	}
	ref := s.windowRef()
	ref.GatewayID = s.r.Issue.GatewayID
	return ref
}

func (s *step) lookUp(ctx context.Context, ref pay.ReceiptRef) pay.ReceiptResult {
	return s.findReceipt(ctx, s.account, ref)
}

func (s *Service) findReceipt(ctx context.Context, account *merchant.Connection, ref pay.ReceiptRef) pay.ReceiptResult {
	ctx, cancel := deadline.Call(ctx, s.timing, pay.LookupCall)
	defer cancel()
	startedAt := s.table.Now()
	found := account.Client.FindReceipt(ctx, ref)
	found.StartedAt = startedAt
	return found
}

// send commits the intent, makes the request once and never after its deadline, and stores the answer.
func (s *step) send(ctx context.Context, send *pay.ReceiptSend) error {
	r := s.r
	reason, err := s.whyNotSend(ctx)
	if err != nil {
		return err
	}
	if reason != "" {
		r.Postpone(reason, s.table.Now(), s.timing)
		return s.save(ctx, r)
	}
	holder, err := OpenHolder(ctx, s.merchants.Sealer, r.MerchantID, r.Holder)
	if err != nil {
		return err
	}
	// A customer who lacks what the gateway wants is no reason not to try.
	payer, _, err := s.merchants.Payer(ctx, s.account, r.CustomerID, gateway.Payer{}, s.account.Client.Capabilities().Receipts.Wants)
	if err != nil {
		return err
	}
	r.BeginSend(send, s.account.Client.Capabilities().Receipts.ReplaysErrors, s.table.Now(), s.timing)
	if err := s.save(ctx, r); err != nil {
		return err
	}

	intent, answer := *send, pay.ReceiptResult{Outcome: pay.ReceiptNotSent, Message: "the send deadline had passed"}
	call, cancel := deadline.Call(ctx, s.timing, pay.WorkerCall)
	defer cancel()
	switch {
	case s.table.Now().After(intent.SendBy):
	case intent.Cancel:
		answer = s.account.Client.CancelReceipt(call, gateway.ReceiptCancel{
			ReceiptRef: s.issueRef(), Key: intent.Key, Cash: intent.Cash, Whole: intent.Amount == r.Issue.Left.Amount,
		})
	default:
		answer = s.account.Client.IssueReceipt(call, gateway.ReceiptIssue{
			GatewayOrderID: r.Issue.GatewayOrderID, Key: intent.Key, Name: r.Name, Cash: intent.Cash,
			Business: holder.Type == pay.ReceiptBusiness, Number: holder.Number, Payer: payer,
		})
	}
	return s.recordAnswer(ctx, intent, answer)
}

// whyNotSend is empty if a request may be sent now.
func (s *step) whyNotSend(ctx context.Context) (reason string, err error) {
	held, err := s.merchants.Held(ctx)
	if err != nil {
		return "", err
	}
	if held {
		return reasonHeld, nil
	}
	if err = s.merchants.MaySend(ctx, s.account.Account); errors.Is(err, merchant.ErrPaused) {
		return reasonPaused, nil
	}
	return "", err
}

const (
	reasonHeld   = "cash receipts are held after a restore"
	reasonPaused = "its account is paused or retired"
)

// recordAnswer stores an answer, even if the receipt was written while its request was on the way.
func (s *step) recordAnswer(ctx context.Context, intent pay.ReceiptSend, answer pay.ReceiptResult) error {
	r, stale := s.r, false
	return s.table.Decide(ctx, func() (err error) {
		if stale {
			if r, err = records.Find[pay.CashReceipt](ctx, s.table, s.r.ID); err != nil || !r.Awaits(intent) {
				return err
			}
		}
		stale = true
		r.ApplyAnswer(answer, s.table.Now(), s.timing)
		return s.save(ctx, r)
	})
}
