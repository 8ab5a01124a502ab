//! The intrinsics, as `Intrinsic::apply` computes them.

use super::Emitter;
use super::values::Form;
use crate::Intrinsic;
use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::types::{F32, F64};
use cranelift_codegen::ir::{InstBuilder, Value};
use pegasus_progs::{PARAMETERS, RETURN};

impl Emitter<'_> {
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic) {
        let x = self.read_float(PARAMETERS, 0);
        let result = match intrinsic {
            Intrinsic::Floor => self.out.ins().floor(x),
            Intrinsic::Ceil => self.out.ins().ceil(x),
            Intrinsic::Fabs => self.out.ins().fabs(x),
            Intrinsic::Rint => {
                let (x, half) = (self.out.ins().fpromote(F64, x), self.out.ins().f64const(0.5));
                let half = self.out.ins().fcopysign(half, x);
                let (sum, end) =
                    (self.out.ins().fadd(x, half), self.out.ins().f64const(2_147_483_648.0));
                let whole = self.truncated_below(sum, end);
                return self.write(RETURN, 0, Form::Whole(whole));
            }
            Intrinsic::Vlen | Intrinsic::Normalize => {
                let vector =
                    self.read_vector(PARAMETERS).map(|part| self.out.ins().fpromote(F64, part));
                let square = self.dot(vector, vector);
                let length = self.out.ins().sqrt(square);
                if intrinsic == Intrinsic::Normalize {
                    return self.normalize(vector, length);
                }
                self.out.ins().fdemote(F32, length)
            }
        };
        self.write(RETURN, 0, Form::Float(result));
    }

    fn normalize(&mut self, vector: [Value; 3], length: Value) {
        let [zero, one] = [0.0, 1.0].map(|value| self.out.ins().f64const(value));
        let scale = self.out.ins().fdiv(one, length);
        let has_length = self.out.ins().fcmp(FloatCC::NotEqual, length, zero);
        let mut parts = [self.float(Form::Constant(0)).into(); 3];
        let (scaled, done) = (self.out.create_block(), self.out.create_block());
        self.out.ins().brif(has_length, scaled, &[], done, &parts);
        self.out.switch_to_block(scaled);
        self.out.seal_block(scaled);
        parts = vector.map(|part| {
            let part = self.out.ins().fmul(part, scale);
            self.out.ins().fdemote(F32, part).into()
        });
        self.out.ins().jump(done, &parts);
        let parts = [(); 3].map(|()| self.out.append_block_param(done, F32));
        self.out.switch_to_block(done);
        self.out.seal_block(done);
        (0..).zip(parts).for_each(|(part, value)| self.write(RETURN, part, Form::Float(value)));
    }
}
