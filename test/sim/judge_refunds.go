package sim

import (
	"slices"
	"strings"
	"time"

	"github.com/hanbeon/hanbeon/internal/gateway"
	"github.com/hanbeon/hanbeon/internal/pay"
)

// judgeRefunds checks that each refund was asked for, paid out once, and reported as it ended.
func (s *shop) judgeRefunds() {
	w := s.w
	payouts := map[string][]*cancel{} // by the key that the merchant asked with
	forgotten := map[string]bool{}    // by the refund's id
	for _, c := range s.gateway.charges {
		for _, each := range c.cancels {
			if each.refundID == "" || each.Status != pay.RefundSucceeded {
				continue
			}
			_, key, _ := strings.Cut(each.Reason, " ")
			if strings.HasPrefix(key, "refund") {
				if each.madeAt < w.restoredAt && c.balance() == 0 && !s.knows(c) {
					// A restore forgot this charge with all its refunds, and their keys. A repeat then refunds the order's next charge.
					forgotten[each.refundID] = true
					continue
				}
				payouts[key] = append(payouts[key], each)
			} else if told := s.payments[c.orderID]; c.origin == byShop || told != nil && told.Status == pay.PaymentApproved {
				w.violate(LateMoney, "%d of %s was refunded unasked, though it was the merchant's to keep", each.Amount, c.orderID)
			}
		}
	}
	for _, asked := range s.asked {
		paid, told := payouts[asked.key], s.refunds[asked.id].Status
		switch {
		case len(paid) > 1 || len(paid) == 1 && paid[0].Amount != asked.amount && !paid[0].tookRest:
			w.violate(SentOnce, "%s of %d was paid out %d times, first for %d", asked.key, asked.amount, len(paid), paid[0].Amount)
		case asked.id == "":
		case told == pay.RefundSucceeded && len(paid) == 1 && s.refunds[asked.id].Amount != paid[0].Amount:
			w.violate(BooksAgree, "refund %s was reported as %d, and paid out %d", asked.id, s.refunds[asked.id].Amount, paid[0].Amount)
		case told != pay.RefundSucceeded && told != pay.RefundFailed:
			w.violate(NothingLost, "refund %s was accepted, and the merchant was never told how it ended", asked.id)
		case told == pay.RefundSucceeded && len(paid) == 0 && !forgotten[asked.id], told == pay.RefundFailed && len(paid) == 1 && !paid[0].late:
			w.violate(NoGuessing, "refund %s was reported as %s, and was paid out %d times", asked.id, told, len(paid))
		}
	}
}

// knows reports whether the shop has an approved payment for a charge.
func (s *shop) knows(c *charge) bool {
	return slices.ContainsFunc(s.told, func(told *toldPayment) bool { return s.chargeOf(told) == c && told.Status == pay.PaymentApproved })
}

// refundPatience is how long a refund with nothing in its way may stay queued in a seed with no faults.
const refundPatience = 15 * time.Second

// judgeRefundSend sees every refund as it is handed to the gateway's client.
func (s *shop) judgeRefundSend(c *charge, request gateway.Refund) {
	w := s.w
	if w.restoring {
		w.violate(SendingStopped, "a refund of %s was sent while the stack was paused", c.orderID)
	}
	shown, refused := w.current.request.balance, c.refusedForBalance[request.ID]
	delete(c.refusedForBalance, request.ID)
	if refused != nil && refused.done && !c.beforeRestore && request.ExpectedBalance != shown && request.Amount <= shown && !slices.ContainsFunc(c.cancels, func(each *cancel) bool { return each.refundID == request.ID }) {
		w.violate(BooksAgree, "refund %s was refused for its balance and still fits, but is sent again expecting a balance of %d after a lookup that showed %d", request.ID, request.ExpectedBalance, shown)
	}
	asked := s.askedFor(request.Reason)
	if w.faults.calm && asked != nil && asked.acceptedAt != 0 && !c.refundHindered && !c.paysOutSlowly && s.pause.to == 0 {
		w.reach("judge: a refund with nothing in its way")
		if waited := w.now - max(asked.acceptedAt, c.refundSentAt); waited > refundPatience {
			w.violate(NothingUnseen, "refund %s waited %s with nothing in its way", request.ID, waited)
		}
	}
	c.refundSentAt = w.now
}

// askedFor goes by the reason of a refund. It is nil for late money, and for a cancel made in the console.
func (s *shop) askedFor(reason string) *refundAsked {
	if i := slices.IndexFunc(s.asked, func(asked *refundAsked) bool { return strings.HasSuffix(reason, " "+asked.key) }); i >= 0 {
		return s.asked[i]
	}
	return nil
}

// judgeTaxFreeRefusal excuses only a refund whose tax-free part a cancel in the console may have used up.
func (s *shop) judgeTaxFreeRefusal(c *charge, request gateway.Refund) {
	asked := s.askedFor(request.Reason)
	if asked != nil && asked.theRest || !c.canceledInConsole {
		s.w.violate(BooksAgree, "refund %s of %d was sent with %d tax-free, of a balance of %d with %d tax-free", request.ID, request.Amount, request.TaxFreeAmount, c.balance(), c.taxFreeBalance())
	}
}

// judgeAcceptedRefund checks that a refund is not accepted while the clerk cannot know of a second charge of its
// order. That one will go back too, and a clerk who meant to undo a double charge would be left with nothing.
func (s *shop) judgeAcceptedRefund(refund *pay.Refund, orderID string, by *request) {
	w := s.w
	for _, c := range s.gateway.charges {
		if !c.late || c.origin != byHanbeon || c.orderID == refund.PaymentID || c.held() == 0 || c.paidAt >= by.began || c.foundBy != nil && c.foundBy != by {
			continue
		}
		p, err := w.steady.Payments.Get(background, s.id, c.orderID)
		if err == nil && p.Order(orderID) != nil && !c.beforeRestore {
			w.violate(LateMoney, "a refund of %s was accepted with no word of its late charge %s", orderID, c.orderID)
		}
	}
}
