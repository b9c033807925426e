package console

import (
	"context"

	"github.com/hanbeon/hanbeon/internal/pay"
	"github.com/hanbeon/hanbeon/internal/service/headline"
	"github.com/hanbeon/hanbeon/internal/service/subscriptions"
)

// previewStatus shows the charges that would follow a change, which it makes to a copy that is never stored.
func (c console) previewStatus(ctx context.Context, req *request, f *form, s *subscriptions.Shown, change func(*pay.Subscription) error) error {
	unsaved, err := c.Subscriptions.Get(ctx, s.MerchantID, s.ID)
	if err == nil {
		err = change(unsaved.Subscription)
	}
	if err != nil {
		return err
	}
	after, err := c.Subscriptions.ShowAll(ctx, []*pay.Subscription{unsaved.Subscription})
	if err != nil {
		return err
	}
	return c.showCharges(ctx, req, f, after[0])
}

// pauseSubscription takes a repeat, whose answer names the same charges as the first.
func (c console) pauseSubscription(ctx context.Context, req *request) error {
	f, s, err := c.subscriptionForm(ctx, req, req.Pick("정기결제 일시 중지", "Pause the subscription"), req.Pick("일시 중지하기", "Pause it"))
	if err != nil {
		return err
	}
	resumeOn := pay.Day(req.typed("resume_on"))
	if stale, err := req.pinSubscription(s); err != nil {
		return err
	} else if stale && (!req.posted() || s.Status != pay.SubscriptionPaused || s.ResumeOn != resumeOn) {
		f.close(req.Word("problem", pay.CodeVersionChanged))
	}
	req.addTermFacts(f, s.SubscriptionTerms)
	f.add(&field{
		Kind: dayInput, Name: "resume_on", Label: req.Pick("다시 시작할 날", "Resume on"), Value: string(s.ResumeOn), Min: req.today().AddDays(1),
		Hint:  req.Pick("비워 두면 직접 재개할 때까지 쉽니다.", "Left empty, it waits until you resume it."),
		Wrong: req.Pick("다시 시작할 날은 내일부터 2년 안이어야 합니다.", "The day must be tomorrow, or within two years."),
	})
	f.note(headline.Wait, req.Pick("쉬는 동안의 달은 청구하지 않습니다. 결제일이 이미 된 청구서는 자동 결제가 멈추고 미납으로 남습니다.",
		"Months that fall due meanwhile are never billed. Bills that are already due stay owed, and are no longer charged."))
	f.preview = func() error {
		if resumeOn != "" && resumeOn.Check("resume_on") == nil {
			f.fact(req.Pick("다시 시작할 날", "Resume on"), req.Date(resumeOn.Start()))
		}
		return c.previewStatus(ctx, req, f, s, func(s *pay.Subscription) error { return s.Pause(resumeOn, req.Now, c.Table.Timing) })
	}
	return req.runForm(f, func() (string, error) {
		after, err := c.Subscriptions.Pause(ctx, s.MerchantID, s.ID, resumeOn)
		if err != nil {
			return "", err
		}
		return afterAction(f.Back, "paused", after.UnderWay...), nil
	})
}

func (c console) resumeSubscription(ctx context.Context, req *request) error {
	f, s, err := c.subscriptionForm(ctx, req, req.Pick("정기결제를 재개할까요?", "Resume the subscription?"), req.Pick("재개하기", "Resume it"))
	if err != nil {
		return err
	}
	if stale, err := req.pinSubscription(s); err != nil {
		return err
	} else if stale && (!req.posted() || s.Status != pay.SubscriptionActive) {
		f.close(req.Word("problem", pay.CodeVersionChanged))
	}
	req.addTermFacts(f, s.SubscriptionTerms)
	if f.Closed == "" {
		if err := c.previewStatus(ctx, req, f, s, func(s *pay.Subscription) error { return s.Resume(req.today()) }); err != nil {
			return err
		}
	}
	return req.runForm(f, func() (string, error) {
		return afterAction(f.Back, "resumed"), errorOf(c.Subscriptions.Resume(ctx, s.MerchantID, s.ID))
	})
}

// cancelSubscription is taken whatever has happened since the form was opened. One that has ended may still be collecting its last bills.
func (c console) cancelSubscription(ctx context.Context, req *request) error {
	f, s, err := c.subscriptionForm(ctx, req, req.Pick("정기결제를 해지할까요?", "Cancel the subscription?"), req.Pick("해지하기", "Cancel it"))
	if err != nil {
		return err
	}
	if req.posted() || s.Status == pay.SubscriptionEnded {
		f.Closed = ""
	}
	req.addTermFacts(f, s.SubscriptionTerms)
	f.Risky = true
	f.note(headline.Wait, req.Pick("앞으로는 결제하지 않으며, 되돌릴 수 없습니다. 결제일이 되지 않은 청구서는 취소됩니다. 결제일이 이미 된 청구서는 자동 결제가 멈추고 미납으로 남습니다.",
		"Nothing more is charged, and this cannot be undone. A bill that is not yet due is canceled. Those that are due stay owed, and are no longer charged."))
	return req.runForm(f, func() (string, error) {
		after, err := c.Subscriptions.Cancel(ctx, s.MerchantID, s.ID)
		if err != nil {
			return "", err
		}
		return afterAction(f.Back, "canceled", after.UnderWay...), nil
	})
}
