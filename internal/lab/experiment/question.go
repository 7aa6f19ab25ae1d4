package experiment

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tandem-vr/tandem/internal/format/tomltree"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

const (
	// maxPage and maxChoice are in characters. Each of a group can be on another page, and all of those must fit one message.
	maxPage, maxChoice                = 1200, 60
	maxPages, maxQuestions, maxPoints = 20, 200, 21
	maxChoices                        = 12

	agree, refuse, goOn = "I agree", "I do not agree", "Continue"
)

// When a question is asked: after the consent and instructions, or after each of the others.
const (
	afterTrial = iota
	afterCondition
	afterBlock
	afterStudy
	afterConsent
)

// Question is one of a questionnaire. Its form's id is its name.
type Question struct {
	form  *pb.Question
	after int
}

func shortText(v *tomltree.Value, limit int) string {
	text := strings.TrimSpace(strings.ReplaceAll(v.Text(""), "\r\n", "\n"))
	if n := utf8.RuneCountInString(text); v.Given() && (n == 0 || n > limit) {
		v.Fail(fmt.Sprintf("this text has %d characters, and must have from 1 to %d; a long consent or instructions can be a list of pages", n, limit))
	}
	return text
}

func readPages(v *tomltree.Value) (pages []string) {
	for _, page := range v.List(maxPages) {
		pages = append(pages, shortText(page, maxPage))
	}
	return pages
}

func readQuestions(list *tomltree.Value) (all []Question) {
	for _, v := range list.List(maxQuestions) {
		q := &pb.Question{Id: shortText(v.Need("name"), maxChoice), Title: "A question", Text: shortText(v.Need("text"), maxPage/2)}
		choices, scale, labels := v.Get("choices"), v.Get("scale"), v.Get("labels")
		for _, choice := range choices.List(maxChoices) {
			q.Choices = append(q.Choices, shortText(choice, maxChoice))
		}
		if ends := scale.List(2); len(ends) == 2 {
			first := ends[0].Whole(0, -100, 100)
			for point := range ends[1].Whole(first+1, first+1, first+maxPoints-1) - first + 1 {
				q.Choices = append(q.Choices, strconv.Itoa(first+point))
			}
		}
		if ends := labels.List(2); len(ends) == 2 {
			q.Low, q.High = shortText(ends[0], maxChoice), shortText(ends[1], maxChoice)
		}
		q.Scale, q.Typed = scale.Given(), !scale.Given() && !choices.Given()
		switch reserved, _, _ := strings.Cut(q.GetId(), "-"); {
		case scale.Given() && choices.Given():
			v.Fail("a question has choices or a scale, not both; with neither, its answer is typed")
		case scale.Given() && len(q.GetChoices()) < 2:
			scale.Fail("a scale is its first and last points, as in [1, 7]")
		case labels.Given() && (!scale.Given() || q.GetLow() == ""):
			labels.Fail(`labels are the words at the two ends of a scale, as in ["Not at all", "Very much"]`)
		case choices.Given() && len(slices.Compact(slices.Sorted(slices.Values(q.GetChoices())))) < max(2, len(q.GetChoices())):
			choices.Fail("give two or more choices, all different")
		case slices.Contains([]string{"consent", "instructions", "break", "ready"}, reserved) || slices.ContainsFunc(all, func(other Question) bool { return other.form.GetId() == q.GetId() }):
			v.Get("name").Fail("a question needs a name of its own, other than consent, instructions, break and ready")
		}
		all = append(all, Question{q, v.Get("after").Choice(afterTrial, "trial", "condition", "block", "study", "consent")})
	}
	return all
}

// page is something that each participant must answer. Its form's id is its name.
type page struct {
	*pb.Question
	// wait is how long it stands before it can be answered.
	wait time.Duration
}

// pages returns what comes once so many of a group's trials are done.
func (d *Design) pages(trials []Trial, done int) (pages []page) {
	read := func(name, title string, texts []string, last ...string) {
		for i, text := range texts {
			q := &pb.Question{Id: fmt.Sprint(name, "-", i+1), Title: title, Text: text, Choices: []string{goOn}}
			if i == len(texts)-1 {
				q.Id, q.Choices = name, last
			}
			pages = append(pages, page{Question: q})
		}
	}
	var ended [afterConsent + 1]bool
	if ended[afterConsent] = done == 0; done == 0 {
		read("consent", "Consent", d.Consent, agree, refuse)
		read("instructions", "Instructions", d.Instructions, goOn)
	} else if last := trials[done-1]; last.Block > 0 {
		ended[afterTrial], ended[afterCondition], ended[afterStudy] = true, last.Repetition == d.Repetitions, done == len(trials)
		ended[afterBlock] = ended[afterStudy] || trials[done].Block != last.Block
	}
	for after := range ended {
		for _, q := range d.Questions {
			if q.after == after && ended[after] {
				pages = append(pages, page{Question: q.form})
			}
		}
	}
	if done == len(trials) {
		return pages
	}
	// Every trial starts only once everyone has said that they are ready for it.
	ready := &pb.Question{Id: "ready", Title: fmt.Sprintf("Trial %d of %d", done+1-len(d.Practice), len(trials)-len(d.Practice)), Text: "It starts when everyone is ready.", Choices: []string{"I am ready"}}
	if done < len(d.Practice) {
		ready.Title = fmt.Sprintf("Practice %d of %d", done+1, len(d.Practice))
	}
	if ended[afterBlock] {
		pages = append(pages, page{&pb.Question{Id: "break", Title: "A break", Text: "Take a break. Go on when you are rested.", Choices: []string{goOn}}, d.Break})
	}
	return append(pages, page{Question: ready})
}
