package console

import (
	"context"

	"github.com/hanbeon/hanbeon/internal/apitypes"
	"github.com/hanbeon/hanbeon/internal/pay"
	"github.com/hanbeon/hanbeon/internal/service/headline"
	"github.com/hanbeon/hanbeon/internal/service/orders"
)

func (c console) orderRoutes() []route {
	const order = "/console/orders/{merchant}/{order}"
	return formRoutes(
		route{order + "/pay", like("markOrderPaid"), c.payAtDesk},
		route{order + "/undo", like("unmarkOrderPaid"), c.undoDeskPayment},
		route{order + "/hand-back", like("refundAtDesk"), c.handMoneyBack},
		route{order + "/receipt", like("askCashReceipt"), c.askForReceipt},
		route{order + "/amend", like("amendOrder"), c.amendOrder},
		route{order + "/cancel", like("cancelOrder"), c.cancelOrder},
		route{order + "/stop", like("stopCollection"), c.stopCollection},
		route{order + "/close-account", like("cancelPayment"), c.closeAccount},
	)
}

// orderForm is a form about the order that the address names.
type orderForm struct {
	*form
	order *pay.Order
	// version is the order's revision when the form was opened. Only pinOrder sets it.
	version int64
}

func (c console) orderForm(ctx context.Context, req *request, title, submit string) (*orderForm, error) {
	m, err := c.findMerchant(ctx, req, req.r.PathValue("merchant"))
	if err != nil {
		return nil, err
	}
	order, err := c.Orders.Get(ctx, m.ID, req.r.PathValue("order"))
	if err != nil {
		return nil, err
	}
	customer, err := c.readName(ctx, req, order.CustomerID)
	if err != nil {
		return nil, err
	}
	f := &orderForm{form: &form{Title: title, Submit: submit, Back: orderLink(m.ID, order.ID)}, order: order}
	f.fact(req.Pick("고객", "Customer"), customer.String())
	f.fact(req.Pick("청구서", "Bill"), order.Name)
	f.fact(req.Pick("금액", "Amount"), apitypes.Money(order.Amount, order.Currency))
	switch {
	case order.PaidOutside():
		when := req.When(order.PaidAt)
		if pay.DayOf(order.PaidAt) != req.today() {
			when = req.Date(order.PaidAt) // if it was entered later, its hour is not known
		}
		f.fact(req.Pick("수납", "Paid"), req.Word("desk_method", order.DeskMethod())+" · "+when)
	case order.Status != pay.OrderReady:
		f.fact(req.Pick("상태", "Status"), req.Word("order", order.Status))
	}
	if order.RefundedAmount > 0 {
		f.fact(req.Pick("이미 돌려준 돈", "Returned so far"), apitypes.Money(order.RefundedAmount, order.Currency))
	}
	return f, nil
}

// pinOrder closes the form if the order has changed since it was opened.
func (req *request) pinOrder(f *orderForm) (err error) {
	if f.version, err = req.pinVersion(f.order.Rev); f.version != f.order.Rev {
		f.close(req.Word("problem", pay.CodeVersionChanged))
	}
	return err
}

// closeUnlessReady says what has the order, if anything has.
func (req *request) closeUnlessReady(f *orderForm) {
	if refusal := f.order.Refusal(); refusal != nil {
		f.close(req.Word("problem", refusal.Code))
	}
}

// runOrderForm closes a form whose order changed while it was being sent, since its facts are no longer true.
func (req *request) runOrderForm(f *orderForm, submit func() (string, error)) error {
	return req.runForm(f.form, func() (string, error) {
		next, err := submit()
		if code := pay.CodeOf(err); code == pay.CodeOrderCanceled || code.LostClaim() {
			f.Facts = nil
			f.close(req.Word("problem", code))
		}
		return next, err
	})
}

func (c console) amendOrder(ctx context.Context, req *request) error {
	f, err := c.orderForm(ctx, req, req.Pick("청구서 수정", "Amend the bill"), req.Pick("저장하기", "Save"))
	if err != nil {
		return err
	}
	req.closeUnlessReady(f)
	if err := req.pinOrder(f); err != nil {
		return err
	}
	order := f.order
	amount := req.amountField(req.Pick("금액", "Amount"), order.Amount, order.Currency)
	amount.Half = true
	f.add(req.billNameField(order.Name), amount)
	f.add(req.taxFreeFields(order.Amount, order.TaxFreeAmount, order.Currency)...)
	if order.CustomerID != "" {
		f.add(req.collectField(order))
	}
	return req.runOrderForm(f, func() (string, error) {
		amount, taxFree, err := req.typedAmounts(order.Currency)
		if err != nil {
			return "", err
		}
		revision := orders.Revision{Version: f.version, Amend: func(t *pay.Terms) { t.Name, t.Amount, t.TaxFreeAmount = req.typed("name"), amount, taxFree }}
		if day := pay.Day(req.typed("collect")); day != "" {
			revision.Collect = &pay.Collect{On: day, RetryDays: pay.DefaultRetryDays}
			if order.Collection.Status != "" {
				revision.Collect.RetryDays = order.Collection.RetryDays
			}
		}
		return afterAction(f.Back, "saved"), errorOf(c.Orders.Revise(ctx, order.MerchantID, order.ID, revision))
	})
}

// collectField is empty at first, so that saving the form never starts a stopped collection by accident.
func (req *request) collectField(order *pay.Order) *field {
	input := &field{
		Kind: dayInput, Name: "collect", Label: req.Pick("새 자동 결제일", "A new day for automatic payment"), Min: req.today(),
		Hint:  req.Pick("날짜를 정하면 그날 등록된 카드로 결제합니다. 비워 두면 자동 결제하지 않습니다.", "On that day the saved card is charged. Left empty, nothing is."),
		Wrong: req.Pick("자동 결제일은 오늘부터 2년 안의 날짜여야 합니다.", "The day must be today, or within two years."),
	}
	if order.Collection.Active() {
		input.Hint = req.Pick("비워 두면 지금의 자동 결제 일정대로, 바뀐 금액을 결제합니다.", "Left empty, automatic payment goes on as planned, for the new amount.")
	}
	return input
}

func (c console) cancelOrder(ctx context.Context, req *request) error {
	f, err := c.orderForm(ctx, req, req.Pick("이 청구서를 취소할까요?", "Cancel this bill?"), req.Pick("청구서 취소하기", "Cancel the bill"))
	if err != nil {
		return err
	}
	done := afterAction(f.Back, "canceled")
	if req.posted() && f.order.Status == pay.OrderCanceled {
		return req.redirect(done)
	}
	req.closeUnlessReady(f)
	if err := req.pinOrder(f); err != nil {
		return err
	}
	f.Risky = true
	f.note(headline.Wait, req.Pick("취소한 청구서는 결제할 수 없고, 되살릴 수 없습니다.", "A canceled bill cannot be paid, and cannot be brought back."))
	if f.order.SubscriptionID != "" {
		f.note(headline.Wait, req.Pick("이 달만 취소됩니다. 정기결제는 계속됩니다.", "Only this month is canceled. The subscription goes on."))
	}
	return req.runOrderForm(f, func() (string, error) { return done, errorOf(c.Orders.Cancel(ctx, f.order.MerchantID, f.order.ID)) })
}

// stopCollection is taken whatever has happened since the form was opened: the next page says if a charge came first.
func (c console) stopCollection(ctx context.Context, req *request) error {
	f, err := c.orderForm(ctx, req, req.Pick("이 청구서의 자동 결제를 중지할까요?", "Stop automatic payment of this bill?"), req.Pick("중지하기", "Stop it"))
	if err != nil {
		return err
	}
	f.note(headline.Wait, req.Pick("이 청구서만 중지합니다. 청구서는 미납으로 남고, 링크나 창구에서 낼 수 있습니다.", "Only this bill is stopped. It stays owed, and can be paid by link or at the desk."))
	return req.runOrderForm(f, func() (string, error) {
		order, err := c.Collection.Stop(ctx, f.order.MerchantID, f.order.ID, pay.StopByMerchant)
		if err != nil {
			return "", err
		}
		return afterAction(f.Back, "stopped", order.Collection.TryID), nil
	})
}

// closeAccount frees a bill whose payer has come to the desk after all.
func (c console) closeAccount(ctx context.Context, req *request) error {
	f, err := c.orderForm(ctx, req, req.Pick("가상계좌를 닫을까요?", "Close the virtual account?"), req.Pick("계좌 닫기", "Close it"))
	if err != nil {
		return err
	}
	if f.order.Status != pay.OrderAwaitingDeposit {
		f.close(req.Pick("이 청구서는 입금을 기다리고 있지 않습니다.", "This bill is not waiting for a deposit."))
	}
	if err := req.pinOrder(f); err != nil {
		return err
	}
	f.note(headline.Wait, req.Pick("고객은 이 계좌로 입금할 수 없게 됩니다. 계좌가 닫히면, 이 계좌에 묶인 청구서를 모두 수납하거나 고칠 수 있습니다.",
		"The customer can no longer pay into it. Once it is closed, each bill that it covers can be paid at the desk, or amended."))
	return req.runOrderForm(f, func() (string, error) {
		return afterAction(f.Back, "closing"), errorOf(c.Payments.Cancel(ctx, f.order.MerchantID, f.order.HolderID))
	})
}
